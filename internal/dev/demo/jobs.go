package main

import (
	"embed"
	"errors"
	"io/fs"
	"strings"
	"time"

	"uix.su/teamboard/internal/double/scripted"
)

// sample holds the repository's first commit, in base, and a folder for each change.
//
//go:embed sample
var sample embed.FS

const checkCommand = "sh check-imports.sh"

const question = "Should prices be exported in cents or in euros?"

// The titles of the tasks that the coders know.
const (
	export    = "Export the catalogue as CSV"
	writer    = "Write the catalogue as CSV"
	columns   = "Choose the columns"
	manual    = "Describe the export in the manual"
	button    = "Add the Export button"
	discounts = "Apply discount codes to the total"
	prices    = "Show prices in the visitor's format"
	search    = "Search the catalogue by title"
	covers    = "Shrink the cover images"
)

var jobs = map[string]scripted.Script{
	writer: func(t *scripted.Turn) error {
		if t.Resumed {
			return change(t, "csv", "The reviewer is right: cells need quoting.", "Cells with a comma, a quote or a line break are now quoted.")
		}
		return change(t, "csv-draft", "Rows joined by commas should do.", "Added `toCSV`, which writes rows as CSV.")
	},
	columns: func(t *scripted.Turn) error {
		if t.Resumed {
			return change(t, "columns", "Cents it is.", "Added `toRow`: the id, the title, and the price in cents.")
		}
		think(t, "The request does not say how prices are written.")
		_, err := t.Call("ask_create", object{"text": question})
		return err
	},
	button: func(t *scripted.Turn) error {
		const result = "Added a link that saves the catalogue as `books.csv`."
		if t.Resumed {
			return change(t, "button", "The check is right: the module is csv.js.", result)
		}
		return change(t, "button-draft", "The writer has merged, so I can import it.", result)
	},
	manual: func(t *scripted.Turn) error {
		return change(t, "manual", "One short page is enough.", "Added a page on the export and its columns.")
	},
	"Merge main into the branch of " + feature: func(t *scripted.Turn) error {
		return change(t, "both", "Both sides added a line to the README, and both should stay.", "Kept the opening hours and the link to the export.")
	},
	discounts: func(t *scripted.Turn) error {
		_, err := t.Call("chat_send", object{"text": "Amounts are in cents, so I will round a discount in the buyer's favour."})
		return errors.Join(err, change(t, "discounts", "The offers belong in a module of their own.",
			"`total` now takes a discount code.\n\n- `WELCOME` gives 10%, and `SHELF` 20% from 50.00.\n- An unknown code changes nothing."))
	},
	prices: func(t *scripted.Turn) error {
		if t.Resumed {
			return change(t, "prices", "I have my answer, though my script always picks euros.", "Prices now follow the visitor's locale.")
		}
		think(t, "Nothing in the repository says which currency the prices are in.")
		_, err := t.Call("ask_create", object{
			"text": "The catalogue's prices have no currency. Which one does the shop charge in?", "options": []string{"Euros", "US dollars"}})
		return err
	},
	search: func(t *scripted.Turn) error {
		t.Plan("Read the catalogue", "Match in any letter case", "Try it on Cyrillic titles")
		// It takes some minutes, so that there is a live run to watch, steer and stop.
		looks := []string{"cat src/catalogue.js", "grep -rn title src", "git log --oneline -5", checkCommand}
		for i := 0; i < 30 && !t.Resumed && t.Number == 1; i++ {
			if _, err := t.Shell(looks[i%len(looks)]); err != nil {
				return err
			}
			pause(t, 10*time.Second)
		}
		return change(t, "search", "Lower case on both sides handles Cyrillic too.", "Added `search`, which matches any part of a title.")
	},
	covers: func(t *scripted.Turn) error {
		think(t, "First I need to know which covers are too large.")
		_, err := t.Shell("find . -name '*.jpg' -size +50k")
		result := "No cover is larger than 50 KB, so nothing had to change."
		if err != nil {
			result = "I was not allowed to look, so I changed nothing."
		}
		_, err = t.Call("task_submit", object{"result": result})
		return err
	},
}

// change writes the files of one folder of the sample, and submits them.
func change(t *scripted.Turn, folder, thought, result string) error {
	think(t, thought)
	root := "sample/" + folder + "/"
	err := fs.WalkDir(sample, strings.TrimSuffix(root, "/"), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := sample.ReadFile(path)
		return errors.Join(err, t.Write(strings.TrimPrefix(path, root), string(content)))
	})
	if err != nil {
		return err
	}
	return submit(t, result)
}

func submit(t *scripted.Turn, result string) error {
	think(t, "Running the project's check before I submit.")
	// It does not read the answer, which leaves something for the tracker's own check to catch.
	_, _ = t.Shell(checkCommand)
	_, err := t.Call("task_submit", object{"result": result})
	return err
}
