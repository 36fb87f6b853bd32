# Prometheus rules. They expect the scrape job to be named kith.
groups:
  - name: kith
    rules:
      - alert: KithDown
        expr: up{job="kith"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer. If it has stopped, its last log line says why."
      - alert: KithNotReady
        expr: kith_ready == 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has been restoring or catching up for half an hour."
      - alert: KithFallingBehind
        expr: kith_lag_records > 100000 and deriv(kith_lag_records[10m]) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} reads more slowly than events arrive. Add threads or instances."
      - alert: KithRestartingSessions
        expr: increase(kith_restarts_total[10m]) > 5
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} keeps going back to its last commit. Look at the brokers."
      - alert: KithRejectingInput
        expr: rate(kith_rejected_records_total[10m]) > 0.05 * rate(kith_input_records_total[10m])
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} rejects over 5% of its input. `kith tail rejected` says why."
      - alert: KithServerErrors
        expr: sum by (instance) (rate(kith_http_requests_total{code="5xx"}[5m])) > 0.1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The API of {{ $labels.instance }} is failing requests."
