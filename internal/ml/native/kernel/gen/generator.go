package main

import (
	"bytes"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
)

const floatBytes = 4

// generator writes one target's functions. It hands out registers, and lays out arguments and constants.
type generator struct {
	target
	machine
	code, declarations bytes.Buffer
	constants          []uint32

	// These belong to the function that is being written.
	offsets       map[string]int
	freeRegisters []register
	freeVectors   []vector
	labels        int
}

func newGenerator(t target) *generator {
	g := &generator{target: t}
	g.machine = t.newMachine(g)
	return g
}

func (g *generator) emit(format string, args ...any) { fmt.Fprintf(&g.code, "\t"+format+"\n", args...) }

func (g *generator) declare(format string, args ...any) {
	fmt.Fprintf(&g.declarations, format+"\n", args...)
}

// function writes a function of the given type, with names for its parameters. It returns the function's name.
func (g *generator) function(name string, signature reflect.Type, parameters []string, body func()) string {
	name += g.name
	g.offsets = map[string]int{}
	var fields []reflect.StructField
	var declared []string
	for i, parameter := range parameters {
		fields = append(fields, reflect.StructField{Name: parameter, PkgPath: "main", Type: signature.In(i)})
		declared = append(declared, parameter+" "+strings.TrimPrefix(signature.In(i).String(), "kernel."))
	}
	frame := reflect.StructOf(fields) // arguments lie on the stack as the fields of a struct do
	g.layOut("", frame, 0)
	last := frame.Field(len(fields) - 1)

	g.declare("//go:noescape\nfunc %s(%s)\n", name, strings.Join(declared, ", "))
	fmt.Fprintf(&g.code, "\nTEXT ·%s(SB), NOSPLIT, $0-%d\n", name, last.Offset+last.Type.Size())
	g.freeRegisters = slices.Clone(g.registers)
	g.freeVectors = nil
	for v := range g.vectors {
		g.freeVectors = append(g.freeVectors, vector(v))
	}
	g.labels = 0
	body()
	g.leave()
	return name
}

// layOut records the offset of each part of an argument, under the name that go vet gives it.
func (g *generator) layOut(name string, t reflect.Type, offset int) {
	switch t.Kind() {
	case reflect.Struct:
		for i := range t.NumField() {
			field := t.Field(i)
			g.layOut(strings.TrimPrefix(name+"_"+field.Name, "_"), field.Type, offset+int(field.Offset))
		}
	case reflect.Slice:
		g.offsets[name+"_base"] = offset
	default:
		g.offsets[name] = offset
	}
}

// operand spells an argument's place on the stack.
func (g *generator) operand(argument string) string {
	offset, ok := g.offsets[argument]
	if !ok {
		panic("there is no argument " + argument)
	}
	return fmt.Sprintf("%s+%d(FP)", argument, offset)
}

func (g *generator) newRegister() register {
	r := g.freeRegisters[0]
	g.freeRegisters = g.freeRegisters[1:]
	return r
}

func (g *generator) newVector() vector {
	v := g.freeVectors[0]
	g.freeVectors = g.freeVectors[1:]
	return v
}

// scoped frees the registers that are taken in body.
func (g *generator) scoped(body func()) {
	registers, vectors := g.freeRegisters, g.freeVectors
	body()
	g.freeRegisters, g.freeVectors = registers, vectors
}

// argument loads an integer or a pointer.
func (g *generator) argument(name string) register {
	r := g.newRegister()
	g.loadArgument(r, name)
	return r
}

// floatArgument loads a float32, or any other word, into every lane.
func (g *generator) floatArgument(name string) vector {
	v := g.newVector()
	g.broadcastArgument(v, name)
	return v
}

func (g *generator) copyOf(r register) register {
	copied := g.newRegister()
	g.move(copied, r)
	return copied
}

func (g *generator) loaded(from address) vector {
	v := g.newVector()
	g.load(v, from)
	return v
}

// loop repeats body until the counter is used up. It runs at least once.
func (g *generator) loop(counter register, by int, body func()) {
	label := fmt.Sprint("loop", g.labels)
	g.labels++
	fmt.Fprintf(&g.code, "%s:\n", label)
	g.scoped(body)
	g.countDown(counter, by, label)
}

// loopIfAny is loop for a counter that may be used up already.
func (g *generator) loopIfAny(counter register, by int, body func()) {
	label := fmt.Sprint("after", g.labels)
	g.skipIfUsedUp(counter, label)
	g.loop(counter, by, body)
	fmt.Fprintf(&g.code, "%s:\n", label)
}

func (g *generator) setBits(dst vector, bits uint32) {
	if !slices.Contains(g.constants, bits) {
		g.constants = append(g.constants, bits)
	}
	g.loadConstant(dst, fmt.Sprintf("constants<>+%d(SB)", floatBytes*slices.Index(g.constants, bits)))
}

// bits returns a new vector with a word in every lane.
func (g *generator) bits(word uint32) vector {
	v := g.newVector()
	g.setBits(v, word)
	return v
}

// constant returns a new vector with x in every lane.
func (g *generator) constant(x float32) vector { return g.bits(math.Float32bits(x)) }

// withConstant sets x to op(x, constant).
func (g *generator) withConstant(op operation, x vector, constant float32) {
	g.scoped(func() { g.binary(op, x, x, g.constant(constant)) })
}

func (g *generator) writeConstants() {
	g.code.WriteString("\n")
	for i, bits := range g.constants {
		value := math.Float32frombits(bits)
		fmt.Fprintf(&g.code, "DATA constants<>+%d(SB)/4, $0x%08x // %g\n", floatBytes*i, bits, value)
	}
	fmt.Fprintf(&g.code, "GLOBL constants<>(SB), RODATA|NOPTR, $%d\n", floatBytes*len(g.constants))
}
