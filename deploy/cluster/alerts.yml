# Prometheus rules for a cluster, beside those of ../alerts.yml. docs/cluster.md has the remedies.

groups:
  - name: commentd-cluster
    rules:
      - alert: CommentdNodesDiffer
        expr: commentd_cluster_mismatches > 0
        labels: {severity: page}
        annotations: {summary: "Two nodes have applied the same messages, and their stores differ"}

      - alert: CommentdNodeNotReady
        expr: commentd_cluster_ready == 0
        for: 2m
        labels: {severity: page}
        annotations: {summary: "A node takes no writes: its /readyz says why"}
