# promtool test rules alerts_test.yml
# An election raises no alert. Ten minutes later, a node stops and another differs.

rule_files: [alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'commentd_cluster_mismatches', values: '0x10 1x10'}
      - {series: 'commentd_cluster_ready', values: '1x8 0 1 0x10'}
    promql_expr_test:
      - {expr: 'ALERTS{alertstate="firing"}', eval_time: 9m, exp_samples: []}
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 19m
        exp_samples:
          - {labels: '{alertname="CommentdNodesDiffer"}', value: 1}
          - {labels: '{alertname="CommentdNodeNotReady"}', value: 1}
