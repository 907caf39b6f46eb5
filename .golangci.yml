version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - intrange
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    misspell:
      ignore-rules: [behaviour, neighbour, neighbours]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt, goimports]
