package identity_test

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"commentd/internal/site/identity"
	. "commentd/internal/testutil/testbed"
)

// identify signs a payload byte for byte. In it, USUAL stands for the required claims, and the other capitals for times.
func identify(payload string) (identity.Caller, error) {
	const secret = "what only the CMS and commentd know"
	in := func(seconds int64) string { return fmt.Sprint(time.Now().Unix() + seconds) }
	payload = strings.ReplaceAll(payload, "USUAL", `"aud":"commentd","sub":"7","exp":LATER`)
	payload = strings.NewReplacer("LATER", in(3600), "SOON", in(2), "PAST", in(-1)).Replace(payload)
	encode := base64.RawURLEncoding.EncodeToString
	signed := encode([]byte(`{"alg":"HS256"}`)) + "." + encode([]byte(payload))
	authority := identity.New("admin-token", "secret")
	OK(authority.TrustCMS(secret, "salt"))
	return authority.Identify([]byte(signed + "." + encode(Must(jwt.SigningMethodHS256.Sign(signed, []byte(secret))))))
}

func TestOddClaimsLeaveAReaderAReader(t *testing.T) {
	for _, more := range []string{
		`"role":"reader","Role":"admin"`, `"ROLE":"admin"`, `"role":"Admin"`, `"role":["subscriber"]`, `"role":["admin"]`, `"role":{"admin":true}`,
		`"role":3`, `"role":null`, `"Sub":"8"`, `"ſub":"8"`, `"nbf":SOON`, `"nbf":null`, `"nbf":0`, `"iat":"yesterday"`, `"iat":LATER000`, `"iss":1,"jti":2`,
		`"picture":false`, `"picture":{"url":"https://example.com/a"}`, `"name":["A"]`, `"region":{}`, `"channels":"news"`, `"channels":[]`, `"Channels":[1]`,
		`"x":1,"x":{"role":"admin","role":"admin"}`, "\"x\":\"\xff\"",
	} {
		caller, err := identify(`{USUAL,` + more + `}`)
		Equal(t, more, []any{err, caller.Role, caller.ID, caller.Name + caller.Picture + caller.Region, len(caller.Channels)},
			[]any{nil, identity.Reader, identity.Pseudonym("salt", "cms", "7"), "", 0})
	}
}

func TestWhatCanBeShownOfANameIsKept(t *testing.T) {
	for more, want := range map[string]string{`"name":13800138000`: "13800138000", `"name":"A","name":"B"`: "B", `"name":"A\ud83d"`: "A\ufffd", `"name":"A","Name":"B"`: "A"} {
		Equal(t, more, Must(identify(`{USUAL,`+more+`}`)).Name, want)
	}
}

func TestRequiredClaimsMayTakeTheirUsualForms(t *testing.T) {
	for payload, subject := range map[string]string{
		`{"aud":["shop","commentd"],"sub":"\u0037","exp":LATER.5}`:      "7",
		`{ "aud": "commentd", "sub": 9007199254740993, "exp": "LATER"}`: "9007199254740993",
	} {
		Equal(t, payload, Must(identify(payload)).ID, identity.Pseudonym("salt", "cms", subject))
	}
}

func TestARoleKeepsItsChannels(t *testing.T) {
	for more, want := range map[string][]string{
		`"x":1`: nil, `"channels":null`: nil, `"channels":["news"," 体育"]`: {"news", "体育"}, `"channels":["news"],"Channels":null`: {"news"},
	} {
		caller := Must(identify(`{USUAL,"role":"moderator","Role":"admin",` + more + `}`))
		Equal(t, more, []any{caller.Role, caller.Channels}, []any{identity.Moderator, want})
	}
}

func TestADoubtfulRightIsRefusedByName(t *testing.T) {
	const allButExp, allButSub, moderator = `{"aud":"commentd","sub":"7",`, `{"aud":"commentd","exp":LATER,`, `{USUAL,"role":"moderator",`
	for cause, payloads := range map[string][]string{
		"exp is too large": {allButExp + `"exp":LATER000}`, allButExp + `"exp":PAST000}`, allButExp + `"exp":"LATER000"}`, allButExp + `"exp":1e999}`},
		"exp must be":      {allButExp + `"exp":true}`, allButExp + `"exp":"NaN"}`, allButExp + `"exp":-1e30}`},
		"no exp":           {allButExp + `"EXP":LATER}`, allButExp + `"exp":null}`},
		"expired":          {allButExp + `"exp":PAST}`, allButExp + `"exp":PAST,"Exp":LATER}`},
		"nbf":              {`{USUAL,"nbf":LATER}`, `{USUAL,"nbf":PAST000}`, `{USUAL,"nbf":"soon"}`},
		"aud":              {`{"sub":"7","exp":LATER,"aud":"shop","Aud":"commentd"}`, `{"sub":"7","exp":LATER}`, `null`},
		"sub":              {allButSub + `"Sub":"7"}`, allButSub + `"sub":""}`, allButSub + `"sub":false}`, allButSub + `"sub":"\ud800"}`, allButSub + "\"sub\":\"\xcd\xf5\"}"},
		"twice": {
			`{USUAL,"role":"reader","role":"admin"}`, `{USUAL,"role":null,"r\u006fle":"admin"}`, `{USUAL,"sub":"8"}`, `{USUAL,"exp":LATER}`,
			`{USUAL,"aud":"commentd"}`, `{USUAL,"nbf":LATER,"nbf":0}`, moderator + `"channels":["news"],"channels":null}`,
		},
		"channels": {
			moderator + `"channels":"news"}`, moderator + `"channels":[]}`, moderator + `"channels":[null]}`, moderator + `"channels":[" "]}`,
			moderator + `"channels":[7]}`, moderator + `"Channels":["news"]}`, `{USUAL,"role":"cms","channels":false}`,
		},
		"JSON object": {`[]`, `"text"`},
	} {
		for _, payload := range payloads {
			_, err := identify(payload)
			Contains(t, payload, fmt.Sprint(err), cause)
		}
	}
}
