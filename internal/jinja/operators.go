package jinja

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"strings"
)

// operate applies a binary operator other than "and" and "or".
func (r *renderer) operate(op string, a, b Value) Value {
	switch op {
	case "==":
		return Bool(r.equal(a, b))
	case "!=":
		return Bool(!r.equal(a, b))
	case "<":
		return Bool(r.compare(a, b) < 0)
	case "<=":
		return Bool(r.compare(a, b) <= 0)
	case ">":
		return Bool(r.compare(a, b) > 0)
	case ">=":
		return Bool(r.compare(a, b) >= 0)
	case "in", "not in":
		found, ok := r.contains(b, a)
		if !ok {
			r.fail("cannot look for a value in %s", b.kind)
		}
		return Bool(found == (op == "in"))
	case "~":
		return r.concat(a, b)
	case "+":
		if a.kind == ListKind && b.kind == ListKind {
			return r.extend(a, b)
		}
		if a, b := alike(a, b); a.kind == StringKind && b.kind == StringKind {
			return r.concat(a, b)
		}
	case "*":
		if a.kind == StringKind || a.kind == ListKind {
			return r.repeat(a, b)
		}
		if b.kind == StringKind || b.kind == ListKind {
			return r.repeat(b, a)
		}
	}
	return r.arithmetic(op, a, b)
}

// alike makes a string of a CSV field that meets a string.
func alike(a, b Value) (Value, Value) {
	switch {
	case a.kind == StringKind && b.cell:
		return a, String(b.str)
	case b.kind == StringKind && a.cell:
		return String(a.str), b
	}
	return a, b
}

// named reports whether v compares by its text: an enum does so by its name.
func (v Value) named() bool { return v.kind == StringKind || v.kind == EnumKind }

func (r *renderer) equal(a, b Value) bool { return r.equalAt(a, b, 0) }

func (r *renderer) descend(depth int) int {
	if r.spend(1); depth > maxValueNest {
		r.tooDeep()
	}
	return depth + 1
}

func (r *renderer) equalAt(a, b Value, depth int) bool {
	depth = r.descend(depth)
	a, b = alike(a, b)
	switch {
	case a.named() && b.named():
		r.scan(min(len(a.str), len(b.str)))
		return a.str == b.str && (a.kind != EnumKind || b.kind != EnumKind || a.ref == b.ref)
	case a.numeric() && b.numeric():
		if a.kind == FloatKind && b.kind == FloatKind {
			return a.float() == b.float()
		}
		return a.float() == b.float() && (a.float() == 0 || compareNumbers(a, b) == 0)
	case a.absent() && b.absent():
		return a.kind == b.kind || r.Documented
	case a.kind != b.kind:
		return false
	case a.kind == ListKind:
		return slices.EqualFunc(a.Items(), b.Items(), func(a, b Value) bool { return r.equalAt(a, b, depth) })
	case a.kind == MapKind && a.ref != b.ref:
		return a.Map().Len() == b.Map().Len() && !slices.ContainsFunc(a.Map().entries, func(e entry) bool {
			other, ok := b.Map().lookup(r.asKey(e.key))
			return !ok || !r.equalAt(e.value, other, depth)
		})
	}
	return a.ref == b.ref
}

// compare orders any two values.
func (r *renderer) compare(a, b Value) int { return r.compareAt(a, b, 0) }

// rank orders values of different sorts. MiniJinja puts iterators after maps.
func rank(v Value) Kind {
	switch {
	case v.kind == FloatKind:
		return IntKind
	case v.kind == EnumKind:
		return MapKind
	case v.kind == ListKind && !v.sequence():
		return EnumKind
	}
	return v.kind
}

func (r *renderer) compareAt(a, b Value, depth int) int {
	depth = r.descend(depth)
	a, b = alike(a, b)
	switch {
	case a.named() && b.named():
		r.scan(min(len(a.str), len(b.str)))
		return strings.Compare(a.str, b.str)
	case rank(a) != rank(b):
		return cmp.Compare(rank(a), rank(b))
	case a.numeric():
		return compareNumbers(a, b)
	case a.kind == ListKind:
		return slices.CompareFunc(a.Items(), b.Items(), func(a, b Value) int { return r.compareAt(a, b, depth) })
	case a.kind == MapKind && b.kind == MapKind:
		return slices.CompareFunc(a.Map().entries, b.Map().entries, func(a, b entry) int {
			return cmp.Or(r.compareAt(a.key, b.key, depth), r.compareAt(a.value, b.value, depth))
		})
	}
	return strings.Compare(r.text(a), r.text(b))
}

// compareNumbers orders floats totally, as MiniJinja does: -0.0 comes before 0.0, and a NaN is at the end that its sign says.
func compareNumbers(a, b Value) int {
	if a.kind != FloatKind && b.kind != FloatKind {
		if a.wide() == nil && b.wide() == nil {
			return cmp.Compare(a.number, b.number)
		}
		return a.big().Cmp(b.big())
	}
	x, y := a.float(), b.float()
	switch {
	case math.IsNaN(x) || math.IsNaN(y):
		return cmp.Compare(nanSign(x), nanSign(y))
	case x == 0 && y == 0:
		return cmp.Compare(math.Copysign(1, x), math.Copysign(1, y))
	case x == y && math.Abs(x) >= 1<<53 && !math.IsInf(x, 0):
		return a.big().Cmp(b.big()) // an int this large may have been rounded
	}
	return cmp.Compare(x, y)
}

func nanSign(f float64) float64 {
	if math.IsNaN(f) {
		return math.Copysign(1, f)
	}
	return 0
}

// big returns the whole part of a finite number.
func (v Value) big() *big.Int {
	if v.kind == FloatKind {
		n, _ := big.NewFloat(v.float()).Int(nil)
		return n
	}
	return cmp.Or(v.wide(), big.NewInt(v.number))
}

// contains returns "item in container", and false if container is nothing to search.
func (r *renderer) contains(container, item Value) (found, ok bool) {
	switch container = container.textual(); container.kind {
	case StringKind:
		return strings.Contains(r.text(container), r.text(item)), true
	case ListKind:
		return slices.ContainsFunc(container.Items(), func(v Value) bool { return r.equal(v, item) }), true
	case MapKind, EnumKind, ObjectKind:
		_, found = r.item(container, item)
		return found, true
	}
	return false, container.kind == UndefinedKind
}

// longText is the length from which a string is worth growing in place.
const longText = 256

// concat joins two values as text. Adding to the last long result copies only the addition,
// so that building a string in a loop is linear.
func (r *renderer) concat(a, b Value) Value {
	if a.kind != StringKind {
		a = String(r.text(a))
	}
	head, rest := a.str, r.text(b)
	r.fitText(float64(len(head) + len(rest)))
	if len(head) < longText {
		return String(head + rest)
	}
	if head != r.tail.String() {
		r.scan(len(head))
		r.tail.Reset()
		r.tail.Grow(len(head) + len(rest))
		r.tail.WriteString(head)
	}
	r.tail.WriteString(rest)
	return String(r.tail.String())
}

// extend joins two lists. The first addition to a result uses its spare capacity, so that building a list in a loop is linear.
func (r *renderer) extend(a, b Value) Value {
	head, items := a.ref.(*list), a.Items()
	r.fitItems(float64(len(items) + len(b.Items())))
	if head.spare {
		head.spare = false
	} else {
		items = slices.Clip(r.iterate(a))
	}
	joined := &list{items: append(items, r.iterate(b)...), lazy: true, opaque: a.opaque() || b.opaque(), spare: true}
	return Value{kind: ListKind, ref: joined}
}

func (r *renderer) repeat(v, by Value) Value {
	times, ok := by.AsInt()
	if !ok || times < 0 {
		r.fail("%s can only be repeated a whole number of times, not %s", v.kind, brief(by))
	}
	if v.kind == StringKind {
		r.fitText(float64(len(v.str)) * float64(times))
		v = String(strings.Repeat(v.str, int(min(times, maxText))))
		r.scan(len(v.str))
		return v
	}
	r.fitItems(float64(len(v.Items())) * float64(times))
	items := slices.Repeat(v.Items(), int(min(times, maxItems)))
	r.spend(2 * len(items))
	return iterator(items, false)
}

func (r *renderer) negate(v Value) Value {
	switch v.kind {
	case FloatKind:
		return Float(-v.float())
	case IntKind:
		return r.arithmetic("-", Int(0), v)
	}
	r.fail("cannot negate %s", v.kind)
	return Value{}
}

func (r *renderer) arithmetic(op string, a, b Value) Value {
	switch {
	case !a.numeric() || !b.numeric():
		r.fail("cannot apply %s to %s and %s", op, a.kind, b.kind)
	case op == "/" || a.kind == FloatKind || b.kind == FloatKind:
		f := floatArithmetic(op, a.float(), b.float())
		if math.IsNaN(f) && nanSign(a.float()) <= 0 && nanSign(b.float()) <= 0 {
			f = math.Copysign(f, -1) // as on x86, whatever the machine: so 0/0 reaches no threshold
		}
		return Float(f)
	case (op == "//" || op == "%") && !b.Truth():
		r.fail("division by zero")
	}
	if x, y := a.number, b.number; a.wide() == nil && b.wide() == nil && x == int64(int32(x)) && y == int64(int32(y)) {
		switch {
		case op == "+":
			return Int(x + y)
		case op == "-":
			return Int(x - y)
		case op == "*":
			return Int(x * y)
		case op == "//" && x >= 0:
			return Int(x / y)
		case op == "%" && x >= 0:
			return Int(x % y)
		}
	}
	r.spend(callSteps)
	n := wideArithmetic(op, a.big(), b.big())
	if n == nil || n.BitLen() > maxIntBits {
		r.fail("%s %s %s is no integer of 128 bits", a, op, b)
	}
	return wideInt(n)
}

// wideArithmetic divides as Euclid does, so a remainder is never negative. It returns nil for a power out of range.
func wideArithmetic(op string, x, y *big.Int) *big.Int {
	n := new(big.Int)
	switch op {
	case "+":
		return n.Add(x, y)
	case "-":
		return n.Sub(x, y)
	case "*":
		return n.Mul(x, y)
	case "//":
		return n.Div(x, y)
	case "%":
		return n.Mod(x, y)
	}
	if y.Sign() < 0 || y.BitLen() > 32 || x.BitLen() > 1 && y.Int64() > maxIntBits {
		return nil
	}
	return n.Exp(x, y, nil)
}

func floatArithmetic(op string, x, y float64) float64 {
	switch op {
	case "+":
		return x + y
	case "-":
		return x - y
	case "*":
		return x * y
	case "/":
		return x / y
	case "%":
		return math.Mod(x, y)
	case "//":
		if math.Mod(x, y) < 0 {
			return math.Trunc(x/y) - math.Copysign(1, y)
		}
		return math.Trunc(x / y)
	}
	return math.Pow(x, y)
}
