package hub

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

func cacheRoot() (string, error) {
	chosen := cmp.Or(os.Getenv("HF_HUB_CACHE"), os.Getenv("HUGGINGFACE_HUB_CACHE"))
	return expandHome(cmp.Or(chosen, filepath.Join(home(), "hub")))
}

func home() string {
	caches := cmp.Or(os.Getenv("XDG_CACHE_HOME"), "~/.cache")
	return cmp.Or(os.Getenv("HF_HOME"), filepath.Join(caches, "huggingface"))
}

// findToken returns HF_TOKEN, or else the one that `hf auth login` stored, if there is one.
func findToken() string {
	if token := strings.TrimSpace(os.Getenv("HF_TOKEN")); token != "" || isSet("HF_HUB_DISABLE_IMPLICIT_TOKEN") {
		return token
	}
	path, err := expandHome(cmp.Or(os.Getenv("HF_TOKEN_PATH"), filepath.Join(home(), "token")))
	if err != nil {
		return ""
	}
	stored, _ := os.ReadFile(path) // most users have none, and a model that needs one says so
	return strings.TrimSpace(string(stored))
}

func expandHome(root string) (string, error) {
	rest, inHome := strings.CutPrefix(filepath.ToSlash(root), "~/")
	if !inHome {
		return root, nil
	}
	user, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("finding the model cache: %w; set HF_HOME", err)
	}
	return filepath.Join(user, rest), nil
}

// offlineVariable returns the name of the variable that forbids downloads, if one does. The first that has a value
// counts.
func offlineVariable() string {
	for _, variable := range []string{"HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"} {
		if isSet(variable) {
			return variable
		}
		if os.Getenv(variable) != "" {
			break
		}
	}
	return ""
}

func isSet(variable string) bool {
	switch strings.ToUpper(os.Getenv(variable)) {
	case "1", "ON", "YES", "TRUE":
		return true
	}
	return false
}

// timeout reads a number of seconds from the environment.
func timeout(variable string, fallback time.Duration) time.Duration {
	if seconds, err := strconv.ParseFloat(os.Getenv(variable), 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, 1e9) * float64(time.Second))
	}
	return fallback
}
