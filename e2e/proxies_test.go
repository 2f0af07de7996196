package e2e_test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"commentd/internal/testutil/client"
	. "commentd/internal/testutil/testbed"
)

const cdnAddress = "127.0.1.1"

// from returns a client like another, whose connections start at an address on loopback.
func from(t *testing.T, like *http.Client, address string) *http.Client {
	if probe, err := net.Listen("tcp", address+":0"); err != nil {
		Lacking(t, "the loopback address "+address)
	} else {
		OK(probe.Close())
	}
	transport := like.Transport.(*http.Transport).Clone()
	transport.DialContext = (&net.Dialer{LocalAddr: &net.TCPAddr{IP: net.ParseIP(address)}}).DialContext
	t.Cleanup(transport.CloseIdleConnections)
	return &http.Client{Transport: transport}
}

// behindACDN runs a daemon with its default limits, deploy/nginx.conf, and a CDN that adds its peer to X-Forwarded-For.
// A reader posts through them all, with a header of their own making.
func behindACDN(t *testing.T, trusted string) (d *daemon, post func(reader, forged string) int) {
	dir := t.TempDir()
	d = start(t, "commentd", "serve", "--data", dir, "--listen", "127.0.0.1:0", "--trusted-proxies", trusted)
	d.dir = dir
	toNginx, base := startTLSFront(t, d)
	cdn := httptest.NewServer(&httputil.ReverseProxy{
		Transport: from(t, toNginx, cdnAddress).Transport,
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(Must(url.Parse(base)))
			r.Out.Header["X-Forwarded-For"] = r.In.Header["X-Forwarded-For"]
			r.SetXForwarded()
		},
	})
	t.Cleanup(cdn.Close)
	return d, func(reader, forged string) int {
		request := Must(http.NewRequest("POST", cdn.URL+"/api/v1/comments", strings.NewReader(`{"thread":"a","text":"hello"}`)))
		request.Header.Set("X-Forwarded-For", forged)
		response, err := from(t, cdn.Client(), reader).Do(request)
		OK(err)
		OK(response.Body.Close())
		return response.StatusCode
	}
}

func tryBan(d *daemon, cidr string) string {
	_, err := client.Call[any](d.admin(), "POST", "/api/v1/admin/bans", object{"cidr": cidr})
	return fmt.Sprint(err)
}

func TestReadersBehindATrustedCDNKeepTheirOwnAddresses(t *testing.T) {
	d, post := behindACDN(t, "127.0.0.1/32,127.0.1.0/24")
	for n := range 60 {
		Equal(t, "a reader's post", post(fmt.Sprint("127.0.2.", n+1), "192.0.2.7"), 201)
	}
	Contains(t, "the last comment", string(Must(d.admin().Do("GET", "/api/v1/admin/comments?thread=a&size=1", nil)).Body), `"address":"127.0.2.60"`)
	Contains(t, "the metrics", string(Must(d.admin().Do("GET", "/metrics", nil)).Body), "\ncommentd_untrusted_proxies 0\n")
	Contains(t, "a ban of the CDN", tryBan(d, cdnAddress), "422 covers_proxy")
	Equal(t, "a ban of a reader", tryBan(d, "127.0.2.1"), "<nil>")
	Equal(t, "posts by that reader and the next", []int{post("127.0.2.1", "192.0.2.8"), post("127.0.2.2", "127.0.2.1")}, []int{403, 201})
}

func TestAnUntrustedCDNIsReportedAndNotBanned(t *testing.T) {
	d, post := behindACDN(t, "127.0.0.1/32")
	for n := range 5 {
		Equal(t, "a reader's post", post(fmt.Sprint("127.0.2.", n+1), ""), 201)
	}
	Contains(t, "the stats", string(Must(d.admin().Do("GET", "/api/v1/admin/stats", nil)).Body), `"untrusted_proxies":["`+cdnAddress+`"]`)
	Contains(t, "the metrics", string(Must(d.admin().Do("GET", "/metrics", nil)).Body), "\ncommentd_untrusted_proxies 1\n")
	Contains(t, "a ban of the CDN", tryBan(d, cdnAddress), "422 covers_untrusted_proxy")
}

func theConsoleWarnsOfAnUntrustedProxy(b tab) {
	s := newNewsSite(b.T)
	b.do(chromedp.EmulateViewport(320, 640))
	b.signIn(s.console(), s.admin().Token)
	b.count(".banners p", 0)
	for n := range 3 {
		Must(s.Do("GET", "/api/v1/config", nil, "X-Forwarded-For", fmt.Sprint("192.0.2.", n)))
	}
	b.see(".banners", "untrusted proxy (127.0.0.1)")
	b.until("document.documentElement.scrollWidth <= innerWidth")

	b.open("bans")
	b.click("[data-key=add]")
	b.count("[name=force]", 0)
	b.write("[name=target]", "127.0.0.1")
	b.click("dialog [data-key=submit]")
	b.see("dialog .problem", "seems to cover a proxy")
	b.click("[name=force]")
	b.confirm()
	b.see(".rows", "127.0.0.1/32")

	b.choose("[name=lang]", "zh-CN")
	b.see(".banners", "未受信任的代理（127.0.0.1）")
}
