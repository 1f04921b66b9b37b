// Package lists has the operations on slices that the package slices lacks.
package lists

import "slices"

// AppendNew appends each of the items that the list doesn't have yet.
func AppendNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// Filter returns a new slice of the items that meet a condition.
func Filter[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// GroupBy divides items by a key. Each group keeps their order.
func GroupBy[T any, Key comparable](items []T, keyOf func(T) Key) map[Key][]T {
	groups := map[Key][]T{}
	for _, item := range items {
		key := keyOf(item)
		groups[key] = append(groups[key], item)
	}
	return groups
}

// Map returns what a function makes of each entry of a list. It is nil for nil.
func Map[T, U any](list []T, f func(T) U) []U {
	if list == nil {
		return nil
	}
	mapped := make([]U, len(list))
	for i, entry := range list {
		mapped[i] = f(entry)
	}
	return mapped
}
