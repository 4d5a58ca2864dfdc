# Prometheus rules. `namespace` is Kubernetes's label; with several deployments elsewhere, give each one its own.
groups:
  - name: talentloop
    rules:
      - alert: TalentloopRoleSilent
        expr: min by (namespace, role) (talentloop_role_silent_seconds) > 30
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: "The {{ $labels.role }} role is paused or gone"
          description: None of its processes sends a heartbeat. Start it, or read its log.

      - alert: TalentloopUnwatched
        expr: absent(talentloop_role_silent_seconds)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No role reports heartbeats
          description: Every role is down, Redis is away, or Prometheus scrapes none of them.

      - alert: TalentloopDeadLetters
        expr: |
          sum by (namespace, topic) (increase(talentloop_dead_letters_total{topic!~".*queries"}[10m])) >= 5
          and
          sum by (namespace, topic) (increase(talentloop_dead_letters_total[10m]))
            > 0.05 * sum by (namespace, topic) (
              increase(talentloop_dead_letters_total[10m])
              or label_replace(increase(talentloop_events_total[10m]), "written", "yes", "", "")
            )
        labels: {severity: warning}
        annotations:
          summary: "Over 5% of the records on {{ $labels.topic }} are dead letters"
          description: A producer may have changed its format. `talentloop dead-letters list` gives the reasons.

      - alert: TalentloopQueriesUnreadable
        expr: |
          sum by (namespace) (increase(talentloop_dead_letters_total{topic=~".*queries"}[10m])) >= 5
          unless
          sum by (namespace) (increase(talentloop_dead_letters_total{topic=~".*queries"}[10m]))
            <= 0.05 * sum by (namespace) (increase(talentloop_searches_total[10m]))
        labels: {severity: warning}
        annotations:
          summary: Over 5% of the queries are dead letters
          description: A producer may have changed its format. `talentloop dead-letters list` gives the reasons.

      - alert: TalentloopEventsStuck
        expr: |
          max by (namespace, topic) (min_over_time(talentloop_lag_events[5m])) > 0
          unless
          sum by (namespace, topic) (increase(talentloop_freshness_seconds_count[5m])) > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Events wait on {{ $labels.topic }}, and none is processed"
          description: The agents wait for a service. `talentloop status` and the log of `streams` name it.

      - alert: TalentloopUpdatesLate
        expr: |
          histogram_quantile(0.95, sum by (namespace, topic, le) (
            rate(talentloop_freshness_seconds_bucket{topic!~".*(imports|overflow)"}[5m])
          )) > 60
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Events on {{ $labels.topic }} take over a minute to be written"
          description: Add `streams` processes, or send loads in bulk on the imports topic.

      - alert: TalentloopSearchesFailing
        expr: |
          sum by (namespace) (rate(talentloop_searches_total{outcome=~"error|unavailable|overloaded"}[5m]))
            > 0.02 * sum by (namespace) (rate(talentloop_searches_total[5m]))
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Over 2% of searches fail
          description: Run `talentloop status`. If they are `overloaded`, add `api` or `search` processes.

      - alert: TalentloopSearchesSlow
        expr: |
          histogram_quantile(0.95, sum by (namespace, le) (rate(talentloop_stage_seconds_bucket{stage="total"}[5m]))) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: One search in twenty takes over a second
          description: The dashboard shows which stage takes the time.

      - alert: TalentloopSearchesDegraded
        expr: |
          sum by (namespace, part) (rate(talentloop_degraded_total[5m]))
            > on (namespace) group_left 0.05 * sum by (namespace) (rate(talentloop_searches_total[5m]))
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Searches are answered without {{ $labels.part }}"
          description: Run `talentloop status`.
