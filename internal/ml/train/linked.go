package train

import "github.com/edscore-go/edscore/pretrain"

// linkedSequences returns the task's sequences in groups that must go through the model together, because a loss
// compares them: a contrast head's groups and a rank head's pairs. Any other sequence is a group by itself.
// The groups are in the order of their first sequences.
func linkedSequences(plan pretrain.Plan, task pretrain.Task) [][]int {
	sets := newUnionFind(task.Len())
	for h, head := range plan.Heads {
		t := task.Targets[h]
		switch head.Kind {
		case pretrain.Contrast:
			lastOfGroup := map[int32]int32{}
			for i, sequence := range t.At {
				if last, ok := lastOfGroup[t.IDs[i]]; ok {
					sets.union(last, sequence)
				}
				lastOfGroup[t.IDs[i]] = sequence
			}
		case pretrain.Rank:
			for i, higher := range t.At {
				sets.union(higher, t.IDs[i])
			}
		}
	}

	var groups [][]int
	groupOf := map[int32]int{}
	for i := range task.Len() {
		root := sets.find(int32(i))
		if _, ok := groupOf[root]; !ok {
			groupOf[root] = len(groups)
			groups = append(groups, nil)
		}
		groups[groupOf[root]] = append(groups[groupOf[root]], i)
	}
	return groups
}

// unionFind holds disjoint sets, as the parent of each element. The root of a set is its own parent.
type unionFind []int32

func newUnionFind(n int) unionFind {
	parents := make(unionFind, n)
	for i := range parents {
		parents[i] = int32(i)
	}
	return parents
}

func (parents unionFind) find(i int32) int32 {
	if parents[i] != i {
		parents[i] = parents.find(parents[i])
	}
	return parents[i]
}

func (parents unionFind) union(a, b int32) {
	rootA, rootB := parents.find(a), parents.find(b)
	parents[rootB] = rootA
}
