package fakeaws

import (
	"context"
	"net/http"
	"path"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
)

// A hook sees each matching call before it is served, with the server unlocked.
type hook struct {
	pattern string
	run     func(context.Context, Call) *Error
}

// matches takes patterns as IAM does: "eks:DescribeCluster", "ec2:*" or "*".
func matches(action string, patterns ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		ok, _ := path.Match(pattern, action)
		return ok || pattern == "*"
	})
}

func (s *Server) addHook(pattern string, run func(context.Context, Call) *Error) (remove func()) {
	h := &hook{pattern: pattern, run: run}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hooks = append(s.hooks, h)
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.hooks = slices.DeleteFunc(s.hooks, func(other *hook) bool { return other == h })
	}
}

// Intercept runs f before each call whose action matches the pattern, such as
// "eks:DescribeCluster", "ec2:*" or "*". An error from f becomes the answer.
// f may call the server's methods. Like every hook, it lasts until removed.
func (s *Server) Intercept(pattern string, f func(Call) *Error) (remove func()) {
	return s.addHook(pattern, func(_ context.Context, call Call) *Error { return f(call) })
}

// Deny answers these actions with each service's own refusal.
func (s *Server) Deny(patterns ...string) (remove func()) {
	return s.denyIf(func(action string) bool { return matches(action, patterns...) })
}

// AllowOnly denies all other actions, as an IAM policy would.
func (s *Server) AllowOnly(patterns ...string) (remove func()) {
	return s.denyIf(func(action string) bool { return !matches(action, patterns...) })
}

func (s *Server) denyIf(denies func(action string) bool) (remove func()) {
	return s.Intercept("*", func(call Call) (failure *Error) {
		// No policy can deny GetCallerIdentity.
		if call.Action != "sts:GetCallerIdentity" && denies(call.Action) {
			s.Update(func(state *State) { failure = call.denied(state.identity(call.AccessKey).Arn) })
		}
		return failure
	})
}

// Throttle throttles the next matching calls, this many times.
func (s *Server) Throttle(pattern string, times int) (remove func()) {
	var seen atomic.Int64
	return s.Intercept(pattern, func(call Call) *Error {
		if seen.Add(1) <= int64(times) {
			return call.throttled()
		}
		return nil
	})
}

// RateLimit throttles matching calls beyond a token bucket that they all share.
func (s *Server) RateLimit(pattern string, perSecond float64, burst int) (remove func()) {
	bucket := rate.NewLimiter(rate.Limit(perSecond), burst)
	return s.Intercept(pattern, func(call Call) *Error {
		if bucket.Allow() {
			return nil
		}
		return call.throttled()
	})
}

// Delay adds latency to matching calls.
func (s *Server) Delay(pattern string, latency time.Duration) (remove func()) {
	return s.addHook(pattern, func(ctx context.Context, _ Call) *Error {
		select {
		case <-time.After(latency):
		case <-ctx.Done():
		}
		return nil
	})
}

// Fail answers every matching call with the error.
func (s *Server) Fail(pattern string, failure Error) (remove func()) {
	return s.Intercept(pattern, func(Call) *Error { return &failure })
}

// FailAt answers the nth matching call from now, counted from 1, with the error.
func (s *Server) FailAt(pattern string, n int, failure Error) (remove func()) {
	return s.at(pattern, n, func() *Error { return &failure })
}

// RunAt runs f just before the nth matching call from now, counted from 1, is served.
func (s *Server) RunAt(pattern string, n int, f func()) (remove func()) {
	return s.at(pattern, n, func() *Error { f(); return nil })
}

func (s *Server) at(pattern string, n int, f func() *Error) (remove func()) {
	var seen atomic.Int64
	return s.Intercept(pattern, func(Call) *Error {
		if seen.Add(1) == int64(n) {
			return f()
		}
		return nil
	})
}

// Calls returns the calls that match a pattern, or all of them, oldest first. Refused calls count.
func (s *Server) Calls(patterns ...string) []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.calls), func(call Call) bool {
		return len(patterns) > 0 && !matches(call.Action, patterns...)
	})
}

// Reset removes every hook, empties the call log and restores the page sizes. The state stays.
func (s *Server) Reset() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hooks, s.calls, s.pageSize = nil, nil, 0
}

func (s *Server) record(call Call) (index int, hooks []*hook) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls = append(s.calls, call)
	return len(s.calls) - 1, slices.Clone(s.hooks)
}

// admit returns the reason why a call is not served, if there is one.
func admit(ctx context.Context, call Call, op operation, hooks []*hook) *Error {
	if call.AccessKey == "" {
		return errorf(http.StatusForbidden, "MissingAuthenticationToken", "Request is missing Authentication Token")
	}
	if op.serve == nil {
		return badRequest("InvalidAction", "The lab does not serve %s.", call.Action)
	}
	for _, h := range hooks {
		if !matches(call.Action, h.pattern) {
			continue
		}
		if failure := h.run(ctx, call); failure != nil {
			return failure
		}
	}
	return nil
}
