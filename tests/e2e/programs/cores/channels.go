// Goroutines allocate enough to be collected, share a lock, and send their results down a channel.
package main

import (
	"fmt"
	"sync"
)

var kept [64][]int

func main() {
	var mutex sync.Mutex
	results := make(chan int, 4)
	for worker := 1; worker <= 8; worker++ {
		go func(worker int) {
			for step := 0; step < 200; step++ {
				block := make([]int, 500)
				block[step] = worker * step
				mutex.Lock()
				kept[step%len(kept)] = block
				mutex.Unlock()
				results <- block[step]
			}
		}(worker)
	}
	sum := 0
	for i := 0; i < 8*200; i++ {
		sum += <-results
	}
	fmt.Println(sum)
}
