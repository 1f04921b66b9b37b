package weights

import (
	"archive/zip"
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/big"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/nlpodyssey/gopickle/pickle"
	"github.com/nlpodyssey/gopickle/types"
)

// ReadPyTorch returns the floating-point tensors of a state dict that torch.save wrote, as
// float32, in either the zip format or the one before it. It runs no code from the file.
// Tensors that share storage there, such as a tied decoder, may share Data here.
//
// It uses gopickle's unpickler but not its pytorch package, which allocates whatever size a
// file declares and never returns from an empty file.
func ReadPyTorch(path string) (map[string]Array, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	arrays, err := readCheckpoint(f, info.Size())
	if err != nil {
		const advice = "download it again, or save it as safetensors"
		return nil, fmt.Errorf("%s: not a whole PyTorch state dict: %w; %s", path, err, advice)
	}
	return arrays, nil
}

// A checkpoint collects the storages that a pickle refers to. Their data lies outside the pickle.
type checkpoint struct {
	storages map[string]*storage
	room     int64 // bytes of the file that no storage has claimed
}

type storage struct {
	dtype
	count int64
	data  []float32
	found bool
}

func readCheckpoint(r io.ReaderAt, size int64) (arrays map[string]Array, err error) {
	// Both the unpickler and the type assertions on its results panic on an unexpected structure.
	defer func() {
		if p := recover(); p != nil {
			arrays, err = nil, fmt.Errorf("unexpected structure (%v)", p)
		}
	}()
	c := checkpoint{storages: map[string]*storage{}, room: size}
	var magic [2]byte
	if _, err := r.ReadAt(magic[:], 0); err != nil {
		return nil, err
	}
	var root any
	if string(magic[:]) == "PK" {
		root, err = c.readZip(r, size)
	} else {
		root, err = c.readLegacy(bufio.NewReader(io.NewSectionReader(r, 0, size)))
	}
	if err != nil {
		return nil, err
	}
	return stateDict(root, size)
}

// readZip reads an archive that holds NAME/data.pkl, and NAME/data/KEY for each storage.
func (c *checkpoint) readZip(r io.ReaderAt, size int64) (any, error) {
	archive, err := zip.NewReader(r, size)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(archive.File, func(f *zip.File) bool { return path.Base(f.Name) == "data.pkl" })
	if i < 0 {
		return nil, errors.New("the archive has no data.pkl")
	}
	folder := path.Dir(archive.File[i].Name)
	if order, err := fs.ReadFile(archive, path.Join(folder, "byteorder")); err == nil && string(order) != "little" {
		return nil, errors.New("it was saved on a big-endian machine")
	}
	pickled, err := archive.File[i].Open()
	if err != nil {
		return nil, err
	}
	defer func() { _ = pickled.Close() }()
	root, err := c.unpickle(bufio.NewReader(pickled))
	if err != nil {
		return nil, err
	}
	for key, s := range c.storages {
		record, err := archive.Open(path.Join(folder, "data", key))
		if err != nil {
			return nil, err
		}
		if err := errors.Join(s.fill(record), record.Close()); err != nil {
			return nil, fmt.Errorf("storage %s: %w", key, err)
		}
	}
	return root, nil
}

// readLegacy reads five pickles, and then each storage after its length.
func (c *checkpoint) readLegacy(r *bufio.Reader) (any, error) {
	const magic, root, keys = 0, 3, 4 // between magic and root: a version, and facts about the machine
	if first, err := r.Peek(1); err != nil || first[0] != 0x80 {
		return nil, errors.New("it is neither a zip archive nor a pickle")
	}
	var parts [5]any
	for i := range parts {
		part, err := c.unpickle(r)
		if err != nil {
			return nil, err
		}
		parts[i] = part
		if n, ok := parts[magic].(*big.Int); !ok || n.Text(16) != "1950a86a20f9469cfc6c" {
			return nil, errors.New("it lacks PyTorch's magic number")
		}
	}
	for _, key := range *parts[keys].(*types.List) {
		var count int64
		if err := binary.Read(r, le, &count); err != nil {
			return nil, fmt.Errorf("storage %v: %w", key, err)
		}
		s := c.storages[key.(string)]
		if s == nil || s.count != count {
			return nil, fmt.Errorf("storage %v differs from its declaration", key)
		}
		if err := s.fill(r); err != nil {
			return nil, fmt.Errorf("storage %v: %w", key, err)
		}
	}
	return parts[root], nil
}

func (s *storage) fill(r io.Reader) (err error) {
	s.data, err = s.read(r, s.count, func() []float32 { return make([]float32, s.count) })
	s.found = true
	return err
}

func (c *checkpoint) unpickle(r *bufio.Reader) (any, error) {
	u := pickle.NewUnpickler(&opcodeGuard{r: r})
	u.FindClass = findClass
	u.PersistentLoad = c.declare
	return u.Load()
}

// An opcodeGuard refuses the lengths that the unpickler would allocate unchecked: those of 64 bits,
// which belong to later protocols than torch.save's, and those of 32 that no name has. The unpickler
// takes opcodes, arguments of one byte and lines of text through ReadByte, and all other data through Read.
type opcodeGuard struct {
	r        *bufio.Reader
	err      error
	argument bool // the next byte is an opcode's argument, and may have any value
	lines    int  // so many lines of text are still to come
}

// The opcodes, by what follows them.
const (
	byteOpcodes     = "CKUhq\x80\x82\x8a\x8c"
	lineOpcodes     = "FILPSVgp"
	twoLineOpcodes  = "ci"
	length32Opcodes = "BTX\x8b"
	length64Opcodes = "\x8d\x8e\x95\x96"
)

func (g *opcodeGuard) ReadByte() (byte, error) {
	const longestName = 1 << 20
	b, err := g.r.ReadByte()
	among := func(opcodes string) bool { return strings.IndexByte(opcodes, b) >= 0 }
	switch {
	case g.argument:
		g.argument = false
	case g.lines > 0:
		if b == '\n' {
			g.lines--
		}
	case among(byteOpcodes):
		g.argument = true
	case among(lineOpcodes):
		g.lines = 1
	case among(twoLineOpcodes):
		g.lines = 2
	case among(length32Opcodes):
		if length, err := g.r.Peek(4); err == nil && le.Uint32(length) > longestName {
			g.err = fmt.Errorf("it is damaged: it declares a name of %d bytes", le.Uint32(length))
		}
	case among(length64Opcodes):
		g.err = errors.New("it uses a later pickle protocol than torch.save's default")
	}
	return b, cmp.Or(g.err, err)
}

func (g *opcodeGuard) Read(p []byte) (int, error) {
	if g.err != nil {
		return 0, g.err
	}
	return g.r.Read(p)
}

// declare resolves a reference of the form ("storage", type, key, device, count, ...).
func (c *checkpoint) declare(id any) (any, error) {
	fields := *id.(*types.Tuple)
	t, key, count := fields[1].(dtype), fields[2].(string), int64(fields[4].(int))
	if len(fields) > 5 && fields[5] != nil {
		return nil, errors.New("it has views of storages, which only PyTorch 0.4 and older wrote")
	}
	if c.storages[key] == nil {
		if count < 0 || count > c.room/t.size {
			return nil, fmt.Errorf("it is truncated: storage %s declares %d values, more than the file holds",
				key, count)
		}
		c.room -= count * t.size
		c.storages[key] = &storage{dtype: t, count: count}
	}
	return c.storages[key], nil
}

// A function stands in for a Python function that a pickle calls.
type function func(args []any) any

// Call implements types.Callable.
func (f function) Call(args ...any) (any, error) { return f(args), nil }

// findClass knows the few Python names that a state dict needs, and refuses all others.
func findClass(module, name string) (any, error) {
	switch module + "." + name {
	case "torch._utils._rebuild_tensor", "torch._utils._rebuild_tensor_v2":
		return function(newView), nil
	case "torch._utils._rebuild_parameter":
		return function(func(args []any) any { return args[0] }), nil
	}
	for _, t := range dtypes {
		if module == "torch" && name != "" && name == t.storage {
			return t, nil
		}
	}
	return nil, fmt.Errorf("it refers to %s.%s, which is not a plain tensor", module, name)
}

// stateDict turns a dictionary's floating-point tensors into arrays.
func stateDict(root any, fileSize int64) (map[string]Array, error) {
	var items types.Dict
	switch dict := root.(type) {
	case *types.Dict:
		items = *dict
	case *types.OrderedDict:
		for key, item := range dict.Map {
			items.Set(key, item.Value)
		}
	}
	arrays := map[string]Array{}
	for _, item := range items {
		v, ok := item.Value.(*view)
		if !ok || v.storage.decode == nil {
			continue
		}
		array, err := v.array(fileSize)
		if err != nil {
			return nil, fmt.Errorf("tensor %q: %w", item.Key, err)
		}
		arrays[item.Key.(string)] = array
	}
	if len(arrays) == 0 {
		return nil, errors.New("it has no named floating-point tensors at its top level")
	}
	return arrays, nil
}
