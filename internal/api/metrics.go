package api

import (
	"strconv"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/common/expfmt"
	"github.com/valyala/fasthttp"
)

type metrics struct{ requests *prometheus.HistogramVec }

func newMetrics(registry prometheus.Registerer) metrics {
	return metrics{promauto.With(registry).NewHistogramVec(prometheus.HistogramOpts{
		Name: "commentd_request_seconds", Help: "Time from a request's arrival to its answer.",
		Buckets: prometheus.ExponentialBuckets(0.0001, 5, 8),
	}, []string{"route", "status"})}
}

// meter measures one route, by class of status. It looks its series up once, not for each request.
type meter [6]func() prometheus.Observer

func (m metrics) meter(route string) *meter {
	classes := new(meter)
	for class := range classes {
		classes[class] = sync.OnceValue(func() prometheus.Observer { return m.requests.WithLabelValues(route, strconv.Itoa(class)+"xx") })
	}
	return classes
}

func (m *meter) record(ctx *fasthttp.RequestCtx) {
	m[ctx.Response.StatusCode()/100]().Observe(time.Since(ctx.Time()).Seconds())
}

func metricsPage(registry prometheus.Gatherer) func(call) error {
	return func(c call) error {
		families, err := registry.Gather()
		if err != nil {
			return err
		}
		for _, family := range families {
			if _, err := expfmt.MetricFamilyToText(c, family); err != nil {
				return err
			}
		}
		c.SetContentType(string(expfmt.NewFormat(expfmt.TypeTextPlain)))
		c.set(noSniffing, noCaching)
		return nil
	}
}
