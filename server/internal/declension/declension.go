// Package declension lists the forms of a Russian noun, given any one of them.
//
// A stemmer must choose one reading of a word, and so cuts систему as it would cut синему, but система otherwise.
// Here every reading is followed instead. Most wrong ones yield only strings that are no words, and match nothing.
package declension

import (
	"regexp"
	"slices"
	"strings"
)

var russian = regexp.MustCompile(`^[а-я]{2,}$`)

// Forms returns, sorted, the word and every form of each noun that it may be a form of.
// The word is in lower case and has е for ё, and so are the forms.
func Forms(word string) []string {
	forms := append([]string{word}, irregular[word]...)
	if russian.MatchString(word) {
		for _, p := range paradigms {
			for _, n := range p.readings(word) {
				forms = append(forms, p.decline(n)...)
			}
		}
	}
	slices.Sort(forms)
	return slices.Compact(forms)
}

// noun is a stem in its two spellings: before a vowel, and bare. They differ by a fleeting vowel, as письм and писем.
type noun struct{ stem, bare string }

// readings lists the nouns of this paradigm that have the word among their forms.
func (p paradigm) readings(word string) []noun {
	var nouns []noun
	for _, ending := range p.endings {
		if stem, ok := strings.CutSuffix(word, ending); ok {
			nouns = append(nouns, noun{stem, stem})
			for _, bare := range p.withVowel(stem) {
				nouns = append(nouns, noun{stem, bare})
			}
		}
	}
	for _, ending := range p.bareEndings {
		if bare, ok := strings.CutSuffix(word, ending); ok {
			nouns = append(nouns, noun{bare, bare})
			for _, stem := range p.withoutVowel(bare) {
				nouns = append(nouns, noun{stem, bare})
			}
		}
	}
	// The few stems without a vowel, as in дня, are listed. A rule for them would join short words at random.
	return slices.DeleteFunc(nouns, func(n noun) bool { return !strings.ContainsAny(n.stem, vowels) || !p.stems.MatchString(n.stem) })
}

func (p paradigm) decline(n noun) (forms []string) {
	for _, ending := range p.endings {
		forms = append(forms, n.stem+ending)
	}
	for _, ending := range p.bareEndings {
		forms = append(forms, n.bare+ending)
	}
	return forms
}

func (p paradigm) withVowel(stem string) (bare []string) {
	for _, rule := range p.fleeting {
		if rule.cluster.MatchString(stem) {
			bare = append(bare, rule.cluster.ReplaceAllString(stem, "${1}"+rule.vowel+"${2}"))
		}
	}
	return bare
}

var lastVowel = regexp.MustCompile(`[ео](.)$`)

// withoutVowel undoes withVowel. The vowel may have taken the place of ь or й.
func (p paradigm) withoutVowel(bare string) (stems []string) {
	for _, trace := range []string{"", "ь", "й"} {
		if stem := lastVowel.ReplaceAllString(bare, trace+"${1}"); slices.Contains(p.withVowel(stem), bare) {
			stems = append(stems, stem)
		}
	}
	return stems
}
