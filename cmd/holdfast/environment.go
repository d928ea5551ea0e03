package main

import (
	"os"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

const variablePrefix = "HOLDFAST"

// tidyEnvironment drops the line end that an environment file leaves on a value, and unsets an empty
// variable, which would otherwise fail to parse or replace its flag's default.
func tidyEnvironment() {
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		if !strings.HasPrefix(name, variablePrefix+"_") {
			continue
		}
		// Neither call can fail with a name that is already there.
		if tidy := strings.TrimRight(value, "\r\n"); tidy == "" {
			_ = os.Unsetenv(name)
		} else if tidy != value {
			_ = os.Setenv(name, tidy)
		}
	}
}

// overruleVariables keeps a variable that was exported for another command from beating a typed flag.
// The flag's "overrules" tag names the flags whose variables are then ignored.
func overruleVariables(command *kong.Context) {
	var typed, overruled []string
	for _, step := range command.Path {
		if step.Flag != nil {
			typed = append(typed, step.Flag.Name)
			overruled = append(overruled, strings.Split(step.Flag.Tag.Get("overrules"), ",")...)
		}
	}
	for _, flag := range command.Flags() {
		if slices.Contains(overruled, flag.Name) && !slices.Contains(typed, flag.Name) {
			flag.Target.SetZero()
		}
	}
}
