# promtool test rules alerts_test.yml
# All is well for an hour, in which no alert may fire, and then everything goes wrong.

rule_files: [alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="commentd"}', values: '1x60 0x60'}
      - {series: 'commentd_ready', values: '1x60 0x60'}
      - {series: 'commentd_requests_total{route="a",status="2xx"}', values: '0+1000x120'}
      - {series: 'commentd_requests_total{route="b",status="5xx"}', values: '0+1x60 100+50x60'}
      - {series: 'commentd_disk_free_bytes', values: '50000000000x60 50000000000-500000000x60'}
      - {series: 'commentd_queue_append_seconds_sum', values: '0+1x60 80+20x60'}
      - {series: 'commentd_queue_append_seconds_count', values: '0+100x120'}
      - {series: 'commentd_position', values: '0+100x120'}
      - {series: 'commentd_checkpoint_position', values: '0+100x60 6000x60'}
      - {series: 'process_start_time_seconds{job="commentd"}', values: '1x50 2x10 3+1x60'}
      - {series: 'commentd_views_lag_commands', values: '50x60 20000x60'}
      - {series: 'commentd_archiver_connected', values: '1x60 0x60'}
      - {series: 'commentd_archiver_lag_commands', values: '50x60 20000x60'}
      - {series: 'commentd_archiver_copying', values: '0x120'}
      - {series: 'commentd_archiver_damaged_threads', values: '0x60 1x60'}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 59m, exp_samples: []}
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 119m
        exp_samples:
          - {labels: '{alertname="CommentdDown"}', value: 1}
          - {labels: '{alertname="CommentdRefusesWrites"}', value: 1}
          - {labels: '{alertname="CommentdErrors"}', value: 1}
          - {labels: '{alertname="CommentdDiskFilling"}', value: 1}
          - {labels: '{alertname="CommentdSlowSyncs"}', value: 1}
          - {labels: '{alertname="CommentdCheckpointStuck"}', value: 1}
          - {labels: '{alertname="CommentdRestarting"}', value: 1}
          - {labels: '{alertname="CommentdViewsBehind"}', value: 1}
          - {labels: '{alertname="CommentdArchiverDown"}', value: 1}
          - {labels: '{alertname="CommentdArchiveBehind"}', value: 1}
          - {labels: '{alertname="CommentdArchiveMetDamage"}', value: 1}
