# The four roles, against your own Kafka, OpenSearch, Redis and MLflow. Set the image and the addresses here.
# Passwords and TALENTLOOP_REDIS_URL go in a Secret named `talentloop`.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
images:
  - {name: talentloop, newName: registry.example.com/talentloop, newTag: 0.1.0}
configMapGenerator:
  - name: talentloop
    literals:
      - TALENTLOOP_KAFKA_SERVERS=kafka.example.com:9093
      - TALENTLOOP_KAFKA_SECURITY_PROTOCOL=SASL_SSL
      - TALENTLOOP_KAFKA_SASL_MECHANISM=SCRAM-SHA-512
      - TALENTLOOP_KAFKA_USERNAME=talentloop
      - TALENTLOOP_KAFKA_PARTITIONS=12
      - TALENTLOOP_OPENSEARCH_URL=https://opensearch.example.com:9200
      - TALENTLOOP_OPENSEARCH_USERNAME=talentloop
      - TALENTLOOP_OPENSEARCH_SHARDS=3
      - TALENTLOOP_MLFLOW_URL=https://mlflow.example.com
      - TALENTLOOP_API_URL=http://talentloop-api:8000
labels:
  - pairs: {app.kubernetes.io/name: talentloop}
    includeSelectors: true
resources: [roles.yaml]
patches:
  - path: pod.yaml
    target: {kind: Deployment}
