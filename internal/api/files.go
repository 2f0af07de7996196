package api

import (
	"io/fs"
	"mime"
	"path"
	"strings"

	"github.com/valyala/fasthttp"

	"commentd/pagecache"
)

// ownContentOnly also keeps the pages honest: what works here works under a site's strict policy.
var ownContentOnly = newHeader("Content-Security-Policy", "default-src 'self'; base-uri 'none'; frame-ancestors 'none'")

// fileRoutes serves a tree of small files from memory. A directory's path gives its index.html.
func fileRoutes(prefix string, tree fs.FS) (routes []route, err error) {
	err = fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		body, err := fs.ReadFile(tree, name)
		ready := &pagecache.Ready{Body: body, ETag: pagecache.AppendETag(nil, body)}
		contentType := mime.TypeByExtension(path.Ext(name))
		routes = append(routes, route{fasthttp.MethodGet, prefix + strings.TrimSuffix(name, "index.html"), anyone, func(c call) error {
			c.set(ownContentOnly)
			return c.sendReady(contentType, ready)
		}})
		return err
	})
	return routes, err
}
