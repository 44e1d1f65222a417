package suggest

import "testing"

func TestRemedy(t *testing.T) {
	known := []string{"weight", "mpg", "x"}
	for name, want := range map[string]string{
		"wieght": `did you mean "weight"?`,
		"MPG":    `did you mean "mpg"?`,
		"q":      `choose from "weight", "mpg", "x"`,
	} {
		if got := Remedy(name, known); got != want {
			t.Errorf("Remedy(%q) = %s, want %s", name, got, want)
		}
	}
}
