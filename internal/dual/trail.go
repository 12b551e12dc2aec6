package dual

import "math"

// trail records the blocks of memory that have changed since each mark.
type trail struct {
	marks   []int // lengths of regions
	regions []int32
	saved   []float64 // the regions' blocks, end to end
	savedIn []int64   // by region: the epoch in which it was last saved
	epoch   int64
}

// Mark starts a set of changes that [State.Undo] takes back. Marks nest.
func (s *State) Mark() {
	t := &s.trail
	if t.savedIn == nil {
		t.savedIn = make([]int64, len(s.regions))
	}
	t.marks = append(t.marks, len(t.regions))
	t.epoch++
}

// Undo restores the messages and masks of the last mark, and removes the mark.
func (s *State) Undo() {
	t := &s.trail
	for mark := t.marks[len(t.marks)-1]; len(t.regions) > mark; {
		r := t.regions[len(t.regions)-1]
		block := s.block(r)
		rest := len(t.saved) - len(block)
		copy(block, t.saved[rest:])
		t.regions, t.saved = t.regions[:len(t.regions)-1], t.saved[:rest]
		s.invalidate(r)
	}
	t.marks = t.marks[:len(t.marks)-1]
	s.restart()
	t.epoch++
}

// TrailBytes returns the memory that the marks take up.
func (s *State) TrailBytes() int64 { return 8 * int64(len(s.trail.saved)) }

// Mask forbids the labels of v for which drop is true.
func (s *State) Mask(v int32, drop func(label int32) bool) {
	s.touch(v)
	s.restart()
	held := s.held(&s.regions[v])
	for label := range s.problem.Labels[v] {
		if drop(label) {
			held[label] = math.Inf(1)
		}
	}
}

// Live returns how many labels of v are neither masked nor known to be forbidden.
func (s *State) Live(v int32) int {
	live := 0
	for _, belief := range s.variableBelief(s.scratch(0).belief, v) {
		if !math.IsInf(belief, 1) {
			live++
		}
	}
	return live
}

func (s *State) block(id int32) []float64 {
	r := &s.regions[id]
	return s.memory[r.memory:][:int(r.parents+1)*int(r.size)]
}

// touch must come before any change to the block of region r.
func (s *State) touch(r int32) {
	if t := &s.trail; len(t.marks) > 0 && t.savedIn[r] != t.epoch {
		t.savedIn[r] = t.epoch
		t.regions, t.saved = append(t.regions, r), append(t.saved, s.block(r)...)
	}
	s.invalidate(r)
}

// invalidate marks the regions whose beliefs depend on the block of r.
func (s *State) invalidate(r int32) {
	s.markStale(r)
	links := s.parentLinks(&s.regions[r])
	for i := range links {
		s.markStale(links[i].parent)
	}
}
