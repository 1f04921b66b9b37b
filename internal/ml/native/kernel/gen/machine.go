package main

// register is an integer register, and vector a vector register, each by its name in Go's assembly.
type (
	register string
	vector   int
)

// address is base + index·scale + offset. The index is optional.
type address struct {
	base, index   register
	scale, offset int
}

func at(base register, offset int) address { return address{base: base, offset: offset} }

// operation is something that a machine does to every lane of a vector.
type operation int

const (
	// These take two operands.
	add operation = iota
	subtract
	multiply
	divide
	maximum
	minimum
	and
	exclusiveOr
	addInts
	subtractInts
	multiplyInts
	// zipLow and zipHigh interleave the first or the last two lanes of each run of four.
	zipLow
	zipHigh

	// These take one.
	squareRoot
	toFloat
	toNearestInt

	// These take one, and a number of bits.
	shiftUp
	shiftDown
	shiftDownSigned
)

// machine spells operations in one instruction set.
type machine interface {
	loadArgument(dst register, argument string)
	storeArgument(argument string, x register)
	move(dst, from register)
	addRegister(dst, x register)
	addConstant(dst register, x int)
	andConstant(dst register, x int)
	shiftLeft(dst register, bits int)
	// countDown subtracts from a counter, and jumps back to the label while the counter is above zero.
	countDown(counter register, by int, label string)
	// skipIfUsedUp jumps to the label unless the counter is above zero.
	skipIfUsedUp(counter register, label string)
	prefetch(from address)
	leave()

	load(dst vector, from address)
	// gather loads each run of four lanes from an address of its own.
	gather(dst vector, from []address)
	store(to address, x vector)
	storeFirstLane(to address, x vector)
	broadcast(dst vector, from address)
	broadcastArgument(dst vector, argument string)
	broadcastRegister(dst vector, x register)
	loadConstant(dst vector, symbol string)
	unary(op operation, dst, x vector)
	binary(op operation, dst, x, y vector)
	shift(op operation, dst, x vector, bits int)
	multiplyAdd(sum, x, y vector)
	// reduce leaves the sum or the maximum of all the lanes in each of them.
	reduce(op operation, x, spare vector)

	// storeLevels narrows whole numbers to the layout of an int8 product's input. It may change x.
	storeLevels(to address, x, spare vector)
	// loadLevels reads the weights that one word of the input is multiplied by.
	loadLevels(dst vector, from address)
	// addDots multiplies each lane's levels in pairs, and adds them up.
	addDots(sum, input, weights, spare vector)
}

// target is an instruction set, with the sizes that suit it.
type target struct {
	name, file string
	newMachine func(*generator) machine
	registers  []register
	vectors    int
	lanes      int
	// A tile of a product has up to so many rows, and groups of columns.
	tileRows, tileGroups int
	// The inner loop of a product takes 2^unrollBits steps at a time. That gains most on a core that runs two threads.
	unrollBits int
	// indexed is set if an address may have an index.
	indexed bool
	// addPairs, if set, multiplies the two bfloat16 values in each lane of x by those of y, and adds both to sum.
	addPairs func(g *generator, sum, x, y vector)
	// levelsPerWord and levelOffset are the fields perWord and offset of kernel.Int8Product.
	levelsPerWord, levelOffset int
}
