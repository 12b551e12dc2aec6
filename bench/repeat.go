package main

import (
	"cmp"
	"slices"
	"time"
)

// timing is a run that knows its seconds.
type timing interface{ took() float64 }

// repeat does a run once or, if that is quick, so many times.
func repeat[T timing](times int, quick time.Duration, run func() (T, error)) (runs []T, err error) {
	for len(runs) == 0 || len(runs) < times && runs[0].took() < quick.Seconds() {
		one, err := run()
		if err != nil {
			return nil, err
		}
		runs = append(runs, one)
	}
	return runs, nil
}

// median returns the run in the middle, by the given time.
func median[T any](runs []T, time func(T) float64) T {
	slices.SortFunc(runs, func(a, b T) int { return cmp.Compare(time(a), time(b)) })
	return runs[len(runs)/2]
}

// typical returns the median of a repeated run. Runs that touch gigabytes count as quick up to the
// limit, since on a virtual machine the first may pay seconds for them.
func typical[T timing](times int, quick time.Duration, run func() (T, error)) (middle T, err error) {
	runs, err := repeat(times, quick, run)
	if err != nil {
		return middle, err
	}
	return median(runs, T.took), nil
}
