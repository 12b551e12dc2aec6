package mrf

// Grid returns the edges between the neighbours in a grid of any number of axes, whose cells are
// numbered with the last axis changing fastest. Each edge leads from a cell to a later one. Its
// direction is the axis that it runs along.
//
// Diagonals are those of the last two axes: down and right has the direction len(shape), and
// down and left the next.
func Grid(shape []int, diagonals bool) (edges [][2]int32, directions []uint8) {
	axes, cells, strides := len(shape), 1, make([]int, len(shape))
	for axis := axes - 1; axis >= 0; axis-- {
		strides[axis], cells = cells, cells*shape[axis]
	}
	most := axes
	if diagonals = diagonals && axes > 1; diagonals {
		most += 2
	}
	edges, directions = make([][2]int32, 0, most*cells), make([]uint8, 0, most*cells)
	at := make([]int, axes)
	for cell := range cells {
		add := func(exists bool, step, direction int) {
			if exists {
				edges, directions = append(edges, [2]int32{int32(cell), int32(cell + step)}), append(directions, uint8(direction))
			}
		}
		for axis := axes - 1; axis >= 0; axis-- {
			add(at[axis]+1 < shape[axis], strides[axis], axis)
		}
		if diagonals && at[axes-2]+1 < shape[axes-2] {
			add(at[axes-1]+1 < shape[axes-1], strides[axes-2]+1, axes)
			add(at[axes-1] > 0, strides[axes-2]-1, axes+1)
		}
		for axis := axes - 1; axis >= 0; axis-- {
			if at[axis]++; at[axis] < shape[axis] {
				break
			}
			at[axis] = 0
		}
	}
	return edges, directions
}
