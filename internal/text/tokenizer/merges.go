package tokenizer

import "container/heap"

// merges has what each pair of tokens can become. sugarme/tokenizer's BPE doesn't take equal pairs
// from the left, so its ids differ on a word such as "celll".
type merges map[[2]int32]merge

type merge struct {
	rank int
	id   int32
}

// apply merges a word's tokens in place, the lowest rank first and then the leftmost. It returns how many are left.
func (m merges) apply(word []int32) int {
	const gone = -1
	// The tokens that are left form a linked list.
	previous := make([]int, len(word))
	next := make([]int, len(word))
	var queue candidates
	mergeAt := func(at int) (merge, bool) {
		if at < 0 || word[at] == gone || next[at] == len(word) {
			return merge{}, false
		}
		found, ok := m[[2]int32{word[at], word[next[at]]}]
		return found, ok
	}
	offer := func(at int) {
		if found, ok := mergeAt(at); ok {
			heap.Push(&queue, candidate{found, at})
		}
	}
	for at := range word {
		previous[at], next[at] = at-1, at+1
		offer(at)
	}
	for queue.Len() > 0 {
		c := heap.Pop(&queue).(candidate)
		if current, ok := mergeAt(c.at); !ok || current != c.merge { // another merge took one of its tokens
			continue
		}
		right := next[c.at]
		word[c.at], word[right] = c.id, gone
		next[c.at] = next[right]
		if next[right] < len(word) {
			previous[next[right]] = c.at
		}
		offer(previous[c.at])
		offer(c.at)
	}
	left := 0
	for at := 0; at < len(word); at = next[at] {
		word[left] = word[at]
		left++
	}
	return left
}

// candidate is a merge of the token at a place with the next one.
type candidate struct {
	merge
	at int
}

// candidates is a [heap.Interface].
type candidates []candidate

func (q *candidates) Len() int      { return len(*q) }
func (q *candidates) Swap(i, j int) { (*q)[i], (*q)[j] = (*q)[j], (*q)[i] }
func (q *candidates) Push(c any)    { *q = append(*q, c.(candidate)) }

func (q *candidates) Less(i, j int) bool {
	a, b := (*q)[i], (*q)[j]
	return a.rank < b.rank || a.rank == b.rank && a.at < b.at
}

func (q *candidates) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
