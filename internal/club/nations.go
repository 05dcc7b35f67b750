package club

import (
	"cmp"
	"slices"

	"golang.org/x/text/language"
	"golang.org/x/text/language/display"
)

// Nation is a country or a territory, by its ISO 3166 code.
type Nation struct{ Code, Name string }

// NationName returns the English name of a code, or nothing.
func NationName(code string) string {
	const length = 2
	region, err := language.ParseRegion(code)
	if err != nil || len(code) != length || !region.IsCountry() || region.Canonicalize().String() != code {
		return ""
	}
	return display.English.Regions().Name(region)
}

// Nations returns them all, by name.
func Nations() (all []Nation) {
	for first := 'A'; first <= 'Z'; first++ {
		for second := 'A'; second <= 'Z'; second++ {
			if code := string([]rune{first, second}); NationName(code) != "" {
				all = append(all, Nation{code, NationName(code)})
			}
		}
	}
	slices.SortFunc(all, func(a, b Nation) int { return cmp.Compare(a.Name, b.Name) })
	return all
}
