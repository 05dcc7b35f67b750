package hub

import (
	"context"
	"errors"
	"sync"

	"golang.org/x/sync/semaphore"
)

// errBusy refuses a request at once, so that no queue grows without bound.
var errBusy = errors.New("the judge is busy; send it again in a few seconds")

// Queue lets a few submissions run, and a few more wait, in order of arrival.
type Queue struct {
	workers *semaphore.Weighted
	room    int

	mu      sync.Mutex
	total   int
	byOwner map[string]int
}

// perOwner is how many one token may have in the queue, so that it cannot keep the rest out.
const perOwner = 2

// NewQueue returns a queue in which so many run, and so many more may wait.
func NewQueue(running, waiting int) *Queue {
	return &Queue{workers: semaphore.NewWeighted(int64(running)), room: running + waiting, byOwner: map[string]int{}}
}

func (q *Queue) enter(ctx context.Context, owner string) (leave func(), err error) {
	if !q.count(owner, 1) {
		return nil, errBusy
	}
	if err := q.workers.Acquire(ctx, 1); err != nil {
		q.count(owner, -1)
		return nil, err
	}
	return func() {
		q.workers.Release(1)
		q.count(owner, -1)
	}, nil
}

func (q *Queue) count(owner string, change int) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if change > 0 && (q.total == q.room || owner != "" && q.byOwner[owner] == perOwner) {
		return false
	}
	q.total, q.byOwner[owner] = q.total+change, q.byOwner[owner]+change
	return true
}

// length returns how many are running or waiting.
func (q *Queue) length() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.total
}
