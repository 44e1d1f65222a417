// Package simulate makes data whose causes are known, for the demo, tests and studies.
//
// Its models are ordinary [scm.Model] values with equations written in Go, so
// the truth and an estimate answer a question through the same code.
package simulate
