# Merged into every role's Deployment.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: every-role
spec:
  template:
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false # they would add TALENTLOOP_API_* variables that are no settings
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: role
          image: talentloop
          envFrom:
            - configMapRef: {name: talentloop}
            - secretRef: {name: talentloop}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: home, mountPath: /var/lib/talentloop}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: home, emptyDir: {}} # only copies of model versions
        - {name: tmp, emptyDir: {}}
