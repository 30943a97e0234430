package chains

import (
	"fmt"
	"os"
	"strconv"
	"testing"
	"time"
)

var value uint64 = 3
var kept []byte

// A chain of multiplies, which take three cycles each.
func multiply(times int) {
	product := value
	for i := 0; i < times; i++ {
		product *= product
	}
	value = product
}

func BenchmarkMultiplies(b *testing.B) {
	times, _ := strconv.Atoi(os.Getenv("MULTIPLIES"))
	if times == 0 {
		times = 1000
	}
	multiply(100000)
	b.ResetTimer()
	for i := 0; i < b.N; i++ {
		multiply(times)
	}
}

func BenchmarkPaused(b *testing.B) {
	for i := 0; i < b.N; i++ {
		b.StopTimer()
		kept = make([]byte, 1<<20) // which makes the collector read the clock
		b.StartTimer()
		multiply(10000)
	}
}

func BenchmarkTalkative(b *testing.B) {
	fmt.Println("about to run")
	for i := 0; i < b.N; i++ {
		_ = time.Now()
		multiply(10000)
	}
}

func BenchmarkAllocates(b *testing.B) {
	for i := 0; i < b.N; i++ {
		kept = make([]byte, 4096)
	}
}

func BenchmarkSized(b *testing.B) {
	for size := 100; size <= 600; size += 100 {
		b.Run(strconv.Itoa(size), func(b *testing.B) {
			for i := 0; i < b.N; i++ {
				multiply(size)
			}
		})
	}
}
