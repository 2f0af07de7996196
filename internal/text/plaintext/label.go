package plaintext

import (
	"fmt"
	"slices"
)

const (
	maxTopics          = 8
	maxLabelCharacters = 100
)

// Label cleans the name of a channel or a topic.
func Label(name string) (string, error) {
	if name = Clean(name); Exceeds(name, maxLabelCharacters) {
		return "", fmt.Errorf("a channel or topic is longer than %d characters", maxLabelCharacters)
	}
	return name, nil
}

// Topics cleans a thread's topics, and leaves out those that are empty or repeated.
func Topics[S ~string](given []S) (topics []string, err error) {
	for _, name := range given {
		topic, err := Label(string(name))
		if err != nil {
			return nil, err
		}
		if topic != "" && !slices.Contains(topics, topic) {
			if topics = append(topics, topic); len(topics) > maxTopics {
				return nil, fmt.Errorf("a thread can have %d topics at most", maxTopics)
			}
		}
	}
	return topics, nil
}
