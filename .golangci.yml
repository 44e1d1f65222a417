version: "2"

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - bidichk
    - copyloopvar
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - gocognit
    - gocritic
    - intrange
    - makezero
    - mirror
    - nilerr
    - nilnesserr
    - nolintlint
    - reassign
    - revive
    - unconvert
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
        # Outputs go through internal/atomicfile, whose Commit reports a failed close.
        - (*os.File).Close
        - (io.Closer).Close
        # Nothing can be done if scratch space is not freed.
        - os.RemoveAll
        - (*github.com/goccy/go-graphviz.Graphviz).Close
        - (*github.com/goccy/go-graphviz/cgraph.Graph).Close
    gocognit:
      min-complexity: 30
    gocritic:
      disabled-checks:
        - captLocal # matrices have capital names
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: context-as-argument
        - name: error-naming
        - name: error-return
        - name: exported
          arguments: [disable-stuttering-check, disable-checks-on-methods]
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: superfluous-else
        - name: unreachable-code
    staticcheck:
      checks:
        - all
        - -QF1001 # !(x > 0) is how a check catches NaN
        - -ST1000 # revive asks for package comments
        - -ST1020 # and for comments on exported names
        - -ST1021
        - -ST1022
  exclusions:
    generated: strict
    rules:
      - path: _test\.go
        linters: [gocognit]

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes: [github.com/causalflow/causalflow]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
