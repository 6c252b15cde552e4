x-vitrail: &vitrail
  build: .
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 2m

x-server: &server
  <<: *vitrail
  restart: unless-stopped
  volumes: ["models:/models:ro"]
  environment: [VITRAIL_API_KEY, VITRAIL_CORS_ORIGINS, VITRAIL_DEFAULT_MODEL]

services:
  vitrail:
    <<: *server
    ports: ["127.0.0.1:8000:8000"]

  # docker compose run --rm train /data/pairs.tsv --out /models/mine
  train:
    <<: *vitrail
    profiles: [train]
    entrypoint: [vitrail, train]
    command: [--help]
    healthcheck: { disable: true }
    volumes: ["models:/models", "${VITRAIL_DATA:-./data}:/data:ro"]

  # docker compose --profile scale up proxy
  replica:
    <<: *server
    profiles: [scale]
    deploy: { replicas: 2 }
    command: [serve, --downloads, /downloads]
    volumes: ["models:/models:ro", "downloads:/downloads"]

  proxy:
    image: nginxinc/nginx-unprivileged:stable-alpine
    profiles: [scale]
    read_only: true
    tmpfs: [/tmp]
    ulimits: { nofile: 16384 }
    depends_on:
      replica: { condition: service_healthy }
    volumes: ["./deploy/nginx.conf:/etc/nginx/nginx.conf:ro"]
    ports: ["127.0.0.1:8080:8080"]

volumes:
  models:
  downloads:
