package memtree

import "bytes"

// iterator goes through the keys from start to just before end, of which nil is no bound. The tree must not change meanwhile.
type iterator struct {
	start, end []byte
	reverse    bool
	// ahead is the subtrees that are still to come, the next one last. That is a leaf, unless there are none.
	ahead []*node
}

func newIterator(root *node, start, end []byte, reverse bool) *iterator {
	it := &iterator{start: start, end: end, reverse: reverse}
	if root != nil {
		it.ahead = append(it.ahead, root)
	}
	it.settle()
	return it
}

// settle opens subtrees until the next one is a leaf within the bounds.
func (it *iterator) settle() {
	for it.Valid() {
		n := it.next()
		fromStart, beforeEnd := bytes.Compare(n.key, it.start) >= 0, it.end == nil || bytes.Compare(n.key, it.end) < 0
		if n.leaf() && fromStart && beforeEnd {
			return
		}
		if it.ahead = it.ahead[:len(it.ahead)-1]; n.leaf() {
			continue
		}
		if it.reverse {
			it.push(n.left, fromStart)
			it.push(n.right, beforeEnd)
		} else {
			it.push(n.right, beforeEnd)
			it.push(n.left, fromStart)
		}
	}
}

func (it *iterator) push(n *node, mayHaveKeys bool) {
	if mayHaveKeys {
		it.ahead = append(it.ahead, n)
	}
}

func (it *iterator) next() *node { return it.ahead[len(it.ahead)-1] }

func (it *iterator) Domain() (start, end []byte) { return it.start, it.end }

func (it *iterator) Valid() bool { return len(it.ahead) > 0 }

func (it *iterator) Next() {
	it.ahead = it.ahead[:len(it.ahead)-1]
	it.settle()
}

func (it *iterator) Key() []byte { return it.next().key }

func (it *iterator) Value() []byte { return it.next().value }

func (*iterator) Error() error { return nil }

func (*iterator) Close() error { return nil }
