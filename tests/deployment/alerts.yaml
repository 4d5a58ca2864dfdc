# For `promtool test rules`. It reads ALERTS, so that the annotations' wording is free to change.
rule_files: [../../infra/deploy/monitoring/alerts.yaml]
tests:
  - name: a deployment at work raises nothing
    interval: 1m
    input_series:
      - {series: 'talentloop_role_silent_seconds{role="streams"}', values: 2x30}
      - {series: 'talentloop_events_total{topic="t.candidates"}', values: 0+1000x30}
      - {series: 'talentloop_dead_letters_total{topic="t.candidates"}', values: 0+2x30}
      - {series: 'talentloop_dead_letters_total{topic="t.queries"}', values: 0+1x30}
      - {series: 'talentloop_lag_events{topic="t.candidates"}', values: 40x30}
      - {series: 'talentloop_freshness_seconds_count{topic="t.candidates"}', values: 0+1002x30}
      - {series: 'talentloop_searches_total{outcome="ok"}', values: 0+100x30}
      - {series: 'talentloop_searches_total{outcome="invalid"}', values: 0+50x30}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 25m, exp_samples: []}

  - name: a silent role and its waiting events are named
    interval: 1m
    input_series:
      - {series: 'talentloop_role_silent_seconds{role="streams"}', values: 0+60x30}
      - {series: 'talentloop_role_silent_seconds{role="api"}', values: 1x30}
      - {series: 'talentloop_lag_events{topic="t.jobs"}', values: 3x30}
    promql_expr_test:
      - expr: count by (alertname, role, topic) (ALERTS{alertstate="firing"})
        eval_time: 8m
        exp_samples:
          - {labels: '{alertname="TalentloopRoleSilent", role="streams"}', value: 1}
          - {labels: '{alertname="TalentloopEventsStuck", topic="t.jobs"}', value: 1}

  - name: dead letters jump, also where no record was ever written
    interval: 1m
    input_series:
      - {series: 'talentloop_role_silent_seconds{role="streams"}', values: 2x30}
      - {series: 'talentloop_events_total{topic="t.candidates"}', values: 0+100x30}
      - {series: 'talentloop_dead_letters_total{topic="t.candidates"}', values: 0x20 200x9}
      - {series: 'talentloop_dead_letters_total{topic="t.jobs"}', values: 0x20 20x9}
      - {series: 'talentloop_dead_letters_total{topic="t.queries"}', values: 0x20 20x9}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 19m, exp_samples: []}
      - expr: count by (alertname, topic) (ALERTS{alertstate="firing"})
        eval_time: 23m
        exp_samples:
          - {labels: '{alertname="TalentloopDeadLetters", topic="t.candidates"}', value: 1}
          - {labels: '{alertname="TalentloopDeadLetters", topic="t.jobs"}', value: 1}
          - {labels: '{alertname="TalentloopQueriesUnreadable"}', value: 1}

  - name: searches fail, crawl and do without a part, while updates are late and nobody reports heartbeats
    interval: 1m
    input_series:
      - {series: 'talentloop_searches_total{outcome="ok"}', values: 0+90x30}
      - {series: 'talentloop_searches_total{outcome="unavailable"}', values: 0+10x30}
      - {series: 'talentloop_degraded_total{part="l2"}', values: 0+50x30}
      - {series: 'talentloop_stage_seconds_bucket{stage="total", le="1.0"}', values: 0+50x30}
      - {series: 'talentloop_stage_seconds_bucket{stage="total", le="10.0"}', values: 0+100x30}
      - {series: 'talentloop_stage_seconds_bucket{stage="total", le="+Inf"}', values: 0+100x30}
      - {series: 'talentloop_freshness_seconds_bucket{topic="t.jobs", le="60.0"}', values: 0+1x30}
      - {series: 'talentloop_freshness_seconds_bucket{topic="t.jobs", le="300.0"}', values: 0+9x30}
      - {series: 'talentloop_freshness_seconds_bucket{topic="t.jobs", le="+Inf"}', values: 0+9x30}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="TalentloopSearchesFailing"}', value: 1}
          - {labels: '{alertname="TalentloopSearchesSlow"}', value: 1}
          - {labels: '{alertname="TalentloopSearchesDegraded"}', value: 1}
          - {labels: '{alertname="TalentloopUpdatesLate"}', value: 1}
          - {labels: '{alertname="TalentloopUnwatched"}', value: 1}
