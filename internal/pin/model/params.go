package model

// The types of a call's parameters.

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/gimbal-gcc/gimbal/transport/pin"
)

type number = pin.Number

// A sequence is what PIN has for arrays: an object whose keys end in 0, 1, 2 ...
type sequence[T any] []T

func (s *sequence[T]) UnmarshalJSON(data []byte) error {
	var members map[string]T
	if err := json.Unmarshal(data, &members); err != nil {
		return err
	}
	*s = make([]T, len(members))
	for key, member := range members {
		i, err := strconv.Atoi(strings.TrimLeftFunc(key, func(r rune) bool { return r < '0' || r > '9' }))
		if err != nil || i >= len(members) {
			return fmt.Errorf("the key %q does not belong in a sequence of %d", key, len(members))
		}
		(*s)[i] = member
	}
	return nil
}
