# One broker and one kith, reachable from this machine alone:
#   KITH_TOKEN=$(openssl rand -hex 16) docker compose -f deploy/compose.yaml up
name: kith
services:
  kafka:
    image: apache/kafka:4.0.1
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka:9093
      KAFKA_LISTENERS: HOST://:9092,CONTROLLER://:9093,INSIDE://:9094
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,INSIDE://kafka:9094
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,CONTROLLER:PLAINTEXT,INSIDE:PLAINTEXT
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
  kith:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    depends_on: [kafka]
    restart: on-failure
    stop_grace_period: 90s
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["state:/var/lib/kith"]
    environment:
      KITH_BROKERS: kafka:9094
      KITH_BROKER_TIMEOUT: 60
      KITH_SCALE: ${KITH_SCALE:-1:5}
      KITH_LISTEN: 0.0.0.0:8080
      KITH_ALLOW_HOST: kith
      KITH_TOKEN: ${KITH_TOKEN:?set KITH_TOKEN to a secret of 16 characters or more}
volumes:
  kafka:
  state:
