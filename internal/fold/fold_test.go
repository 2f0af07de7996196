package fold_test

import (
	"testing"

	"commentd/internal/fold"
	. "commentd/internal/testbed"
)

func TestSpellingsOfOneTextFoldAlike(t *testing.T) {
	for text, want := range map[string]string{
		"ＣａＳｉｎｏ\u3000１":                "casino 1",
		"𝐂𝐚𝐬ⓘno":                       "casino",
		"\ufeffa\u200bb\u00adc\u3164d": "abcd",
		"c\u0336a\u0336t\u0336":        "cat",
		"AN\u0303O":                    "año",
		"Vie\u0302\u0323t":             "việt",
		"ｶﾞｷ":                          "ガキ",
		"ΟΔΟΣ οδος":                    "οδοσ οδοσ",
		"⼈。":                           "人.",
		"👍🏽❤\ufe0f":                    "👍❤",
		"\u0301a\xff":                  "a\ufffd",
	} {
		Equal(t, text, string(fold.Append(nil, text)), want)
	}
}
