package scm

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/causalflow/causalflow/internal/atomicfile"
	"github.com/causalflow/causalflow/internal/modelfile"
	"github.com/causalflow/causalflow/scm/mechanism"
)

// savedModel is the content of a model file, as docs/model-format.md describes it.
type savedModel struct {
	Variables []savedNode `json:"variables"`
	Blocks    []Block     `json:"blocks,omitempty"`
	Constants []string    `json:"constants,omitempty"`
}

type savedNode struct {
	Node
	Equation json.RawMessage `json:"mechanism,omitempty"`
	Support  *support        `json:"support,omitempty"`
}

// Save writes the model to a file, whole or not at all. The file holds no training rows.
func (m *Model) Save(path string) error { return atomicfile.Write(path, m.Encode) }

// Load reads a file that [Model.Save] wrote, in this release or an earlier one.
func Load(path string) (*Model, error) { return modelfile.Load(path, Decode) }

// Encode is [Model.Save] to a stream.
func (m *Model) Encode(w io.Writer) error {
	saved := savedModel{Blocks: m.Blocks(), Constants: m.constants}
	for _, n := range m.nodes {
		entry := savedNode{Node: n.Node, Support: n.support}
		if n.Formula == "" {
			var err error
			if entry.Equation, err = mechanism.Marshal(n.Mechanism); err != nil {
				return fmt.Errorf("%q: %w", n.Name, err)
			}
		}
		saved.Variables = append(saved.Variables, entry)
	}
	return modelfile.Write(w, modelfile.Causal, saved)
}

// Decode is [Load] from a stream.
func Decode(r io.Reader) (*Model, error) {
	var saved savedModel
	if err := modelfile.Read(r, modelfile.Causal, &saved); err != nil {
		return nil, err
	}
	m, err := saved.restore()
	if err != nil {
		return nil, modelfile.Damaged(err)
	}
	return m, nil
}

func (saved savedModel) restore() (*Model, error) {
	if len(saved.Variables) == 0 {
		return nil, errors.New("it has no variables")
	}
	nodes := make([]Node, len(saved.Variables))
	for j, entry := range saved.Variables {
		nodes[j] = entry.Node
	}
	m, err := arrange(nodes)
	if err != nil {
		return nil, err
	}
	m.constants = saved.Constants
	for _, entry := range saved.Variables {
		if err := m.restoreNode(&m.nodes[m.index[entry.Name]], entry); err != nil {
			return nil, fmt.Errorf("%q: %w", entry.Name, err)
		}
	}
	return m, m.join(saved.Blocks)
}

func (m *Model) restoreNode(n *node, entry savedNode) (err error) {
	n.support = entry.Support
	if n.support != nil {
		if err := n.support.validate(n); err != nil {
			return err
		}
	}
	if n.Formula != "" {
		defined, err := Define(n.Name, n.Formula)
		if err == nil && (n.Type != defined.Type || !slices.Equal(defined.Parents, n.Parents)) {
			err = errors.New("its formula does not match its type and parents")
		}
		n.Mechanism = defined.Mechanism
		return err
	}
	parents := make([]mechanism.Variable, len(n.parents))
	for k, parent := range n.parents {
		parents[k] = m.nodes[parent].Variable
	}
	n.Mechanism, err = mechanism.Unmarshal(entry.Equation, n.Variable, parents)
	return err
}
