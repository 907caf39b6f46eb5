version: "2"
linters:
  default: standard
  disable:
    - govet # it has a step of its own
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - forbidigo
    - intrange
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^rapid\.(Make)?Check$
          msg: it picks a new seed in every run; use property.Check
    misspell:
      ignore-rules: [behaviour, neighbour, neighbours]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt, goimports]
