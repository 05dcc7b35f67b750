// Package docs holds the pages of the manual that the site shows too.
package docs

import _ "embed" // For go:embed.

// Rules is rules.md.
//
//go:embed rules.md
var Rules string

// Ethics is ethics.md.
//
//go:embed ethics.md
var Ethics string
