version: "2"
linters:
  default: standard
  exclusions:
    rules:
      # These exports are deprecated only for the authors of passes.
      - linters: [staticcheck]
        text: "is deprecated: This is for gimbal's own drivers\\."
formatters:
  enable:
    - gofmt
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
