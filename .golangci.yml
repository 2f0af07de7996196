version: "2"

linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, misspell, revive, rowserrcheck, unconvert, usestdlibvars]
  settings:
    misspell:
      locale: UK
      mode: restricted # comments only: identifiers follow their libraries
    staticcheck:
      dot-import-whitelist: [commentd/internal/testutil/testbed]
    revive:
      rules:
        - name: exported
        - name: package-comments
        - name: error-strings
        - name: receiver-naming
        - name: unreachable-code
        - name: unused-parameter
        - name: var-naming
  exclusions:
    rules:
      - path: _test\.go # tests read better with "GET" and 404
        linters: [usestdlibvars]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
