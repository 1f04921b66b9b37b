package torch

// Causal is [FavorAttention.Apply] in which a position attends only to itself and those before it.
// Within a block of rows it takes masked products. Earlier blocks come in through their sums.
func (a FavorAttention) Causal(qkv Tensor) Tensor {
	phi := func(x Tensor) Tensor { return x.MatMul(a.Features.T()).ReLU().Shift(1e-3) }
	blocks := a.Seqs.blocks()
	count := blocks.owners.Size(0)
	q, k, v := splitHeads(qkv.Float().Rows(blocks.pad).Reshape(count, -1, qkv.Size(1)), a.Heads)
	q, k = phi(q), phi(k)
	// A value of 1 at every position gives the denominator. Padding comes last, so nothing attends to it.
	size, width := v.Size(2), v.Size(3)
	v = Cat(3, v, a.Seqs.device.Zeros(count, a.Heads, size, 1).Shift(1))

	within := q.MatMul(k.T()).Fill(a.Seqs.later(size), 0).MatMul(v)
	sums := within.Add(q.MatMul(a.Seqs.sumEarlierBlocks(k.T().MatMul(v))))
	attended := sums.Narrow(3, 0, width).Div(sums.Narrow(3, width, 1))
	return joinHeads(attended).Reshape(-1, qkv.Size(1)/3).Rows(blocks.unpad)
}

// sumEarlierBlocks returns, for each block, the sum of x over the blocks before it in its sequence.
// It is Hillis and Steele's scan, which never subtracts. So no later block reaches a sum, even by rounding.
func (p Packing) sumEarlierBlocks(x Tensor) Tensor {
	sums := p.device.Zeros(x.Shape()...)
	most := int((p.longest() + blockRows - 1) / blockRows)
	if most == 1 {
		return sums
	}
	first := p.blocksApart(1)
	sums = sums.AddRows(first.later, x.Rows(first.earlier))
	for distance := 1; distance < most-1; distance *= 2 {
		pairs := p.blocksApart(distance)
		sums = sums.AddRows(pairs.later, sums.Rows(pairs.earlier))
	}
	return sums
}

// blockPairs lists pairs of blocks that belong to one sequence.
type blockPairs struct{ earlier, later Tensor }

// blocksApart returns all the pairs at a distance, of which there must be some.
func (p Packing) blocksApart(distance int) blockPairs {
	type name struct{ apart int }
	return once(p, name{distance}, func() blockPairs {
		var earlier, later []int64
		start := int64(0)
		for seq := range p.Len() {
			end := start + (p.length(seq)+blockRows-1)/blockRows
			for block := start + int64(distance); block < end; block++ {
				earlier = append(earlier, block-int64(distance))
				later = append(later, block)
			}
			start = end
		}
		return blockPairs{earlier: p.shelve(p.device.Ints(earlier)), later: p.shelve(p.device.Ints(later))}
	})
}
