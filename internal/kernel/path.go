package kernel

import "math"

// Path is a chain of two or three pair tables, with padded rows.
type Path struct {
	Hops   int
	Labels [4]int // of the variables along it
	Tables [3][]float64
	Turned [3]bool // the table's rows belong to the variable that comes first
}

// Minimise writes to out ±the cheapest way along the path for each pair of labels
// at its ends: rows for the last variable, columns for the first. turned and
// middle are working space, each as large as a table over any two variables.
func (p *Path) Minimise(out, turned, middle []float64, sign Sign) {
	reached := p.Tables[0] // by the variable reached, then by the first
	if p.Turned[0] {
		transpose(turned, reached, p.Labels[0], p.Labels[1])
		reached = turned
	}
	width := Pad(p.Labels[0])
	for hop := 1; hop < p.Hops; hop++ {
		inner, rows := p.Labels[hop], p.Labels[hop+1]
		rowStep, innerStep := Pad(inner), 1
		if p.Turned[hop] {
			rowStep, innerStep = 1, Pad(rows)
		}
		if hop == p.Hops-1 {
			Product(out, p.Tables[hop], reached, rows, inner, width, rowStep, innerStep, sign)
		} else {
			Product(middle, p.Tables[hop], reached, rows, inner, width, rowStep, innerStep, Plus)
			reached = middle
		}
	}
}

func transpose(dst, src []float64, rows, columns int) {
	srcWidth, dstWidth := Pad(columns), Pad(rows)
	for j := range columns {
		out := dst[j*dstWidth:][:dstWidth]
		for i := range rows {
			out[i] = src[i*srcWidth+j]
		}
		Fill(out[rows:], math.Inf(1))
	}
}
