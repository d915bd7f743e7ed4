# A broker and a monitor. In this folder, first:
#   sudo FOLDER=broker SEEN_AS=/mosquitto/config OWNER=1883 RELOAD=true ./broker.sh init HOST
#   sudo chown -R 1000 enrolled/_monitor
#   export KINECOACH_MONITOR_PASSWORD=...
# To enrol or revoke, give RELOAD="docker compose kill -s HUP broker" and the same FOLDER and OWNER.
services:
  broker:
    image: eclipse-mosquitto:2
    restart: unless-stopped
    ports: ["8883:8883"]
    volumes: ["./broker:/mosquitto/config:ro"]

  monitor:
    build: { context: .., dockerfile: deploy/Dockerfile }
    restart: unless-stopped
    depends_on: [broker]
    # This machine only. For others, put a proxy with TLS in front.
    ports: ["127.0.0.1:8080:8080"]
    environment:
      KINECOACH_MONITOR_PASSWORD: ${KINECOACH_MONITOR_PASSWORD:?the monitor needs a login}
    configs: [{ source: settings, target: /settings.toml }]
    volumes: ["./enrolled/_monitor:/secrets:ro", "data:/data"]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

configs:
  settings:
    content: |
      [broker]
      url = "mqtts://broker:8883"
      username = "_monitor"
      password_file = "/secrets/password"
      ca_file = "/secrets/ca.crt"
      [monitor]
      db = "/data/monitor.sqlite"
      host = "0.0.0.0"
      allow_unencrypted_password = true

volumes:
  data:
