package schedule

// Recipe counts the changes in how data is split or trained on. The first release's is 1.
const Recipe = 3

// Revised returns a checkpoint's key under a recipe of its stage. The first recipe leaves it as it is.
func Revised(key string, recipe int) string {
	if recipe == 1 {
		return key
	}
	return Fingerprint(key, recipe)
}
