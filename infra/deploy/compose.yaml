# One machine, on the official images. Only the API and MLflow are published, and only on loopback.
name: talentloop

x-service: &service
  restart: unless-stopped
  logging:
    driver: local # rotates by itself

x-role: &role
  <<: *service
  image: talentloop:0.1.0
  pull_policy: never # `api` builds it, and no registry's image of the same name may stand in
  init: true
  stop_grace_period: 30s
  environment:
    TALENTLOOP_KAFKA_SERVERS: kafka:9092
    TALENTLOOP_OPENSEARCH_URL: http://opensearch:9200
    TALENTLOOP_REDIS_URL: redis://redis:6379
    TALENTLOOP_MLFLOW_URL: http://mlflow:5000
    TALENTLOOP_API_URL: http://api:8000
  volumes:
    - roles:/var/lib/talentloop
  depends_on:
    kafka: {condition: service_healthy}
    opensearch: {condition: service_healthy}
    redis: {condition: service_started}
    mlflow: {condition: service_started}

services:
  api:
    <<: *role
    pull_policy: build
    build:
      context: ../..
      dockerfile: infra/deploy/Dockerfile
    command: [run, api]
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz')"]
      interval: 10s
      start_period: 60s
  streams:
    <<: *role
    command: [run, streams]
  search:
    <<: *role
    command: [run, search]
  retrain:
    <<: *role
    command: [run, retrain]

  kafka:
    <<: *service
    image: apache/kafka:4.4.0
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_LOG_FLUSH_INTERVAL_MESSAGES: 1 # with no replica, only the disk makes an event safe
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_RETENTION_MINUTES: 5256000 # by default, a week's stop forgets what was processed
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_SHARE_COORDINATOR_STATE_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_SHARE_COORDINATOR_STATE_TOPIC_MIN_ISR: 1
    volumes: ["kafka:/var/lib/kafka/data"]
    healthcheck:
      test: [CMD, bash, -c, "</dev/tcp/127.0.0.1/9092"]
      interval: 5s
      start_period: 120s

  opensearch:
    <<: *service
    image: opensearchproject/opensearch:3.5.0
    environment:
      discovery.type: single-node
      action.auto_create_index: "false"
      # Query Insights would keep copies of searches, which erasure does not reach.
      search.insights.top_queries.latency.enabled: "false"
      search.insights.top_queries.cpu.enabled: "false"
      search.insights.top_queries.memory.enabled: "false"
      search.insights.top_queries.exporter.type: none
      DISABLE_INSTALL_DEMO_CONFIG: "true"
      DISABLE_SECURITY_PLUGIN: "true"
      OPENSEARCH_JAVA_OPTS: -Xms1g -Xmx1g
    ulimits:
      nofile: 65536
    volumes: ["opensearch:/usr/share/opensearch/data"]
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:9200/_cluster/health?wait_for_status=yellow&timeout=2s"]
      interval: 5s
      start_period: 120s

  redis:
    <<: *service
    image: redis:8.8
    command: [redis-server, --appendonly, "yes", --maxmemory, 1gb, --maxmemory-policy, volatile-ttl]
    volumes: ["redis:/data"]

  mlflow:
    <<: *service
    image: ghcr.io/mlflow/mlflow:v3.19.0
    command:
      - mlflow
      - server
      - --host=0.0.0.0
      - --port=5000
      - --workers=1
      - --allowed-hosts=mlflow:5000,localhost:5000,127.0.0.1:5000
      - --backend-store-uri=sqlite:////mlflow/mlflow.db
      - --artifacts-destination=/mlflow/artifacts
    environment:
      MLFLOW_DISABLE_TELEMETRY: "true"
      MLFLOW_MODEL_CATALOG_URI: ""
      MLFLOW_ALLOW_PICKLE_DESERIALIZATION: "false"
      MLFLOW_SERVER_ENABLE_JOB_EXECUTION: "false"
    ports: ["127.0.0.1:5000:5000"]
    volumes: ["mlflow:/mlflow"]

volumes:
  kafka:
  opensearch:
  redis:
  mlflow:
  roles:
