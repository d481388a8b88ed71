// SPDX-License-Identifier: GPL-2.0
// A threaded C++ program that waits in the standard library.
#include <condition_variable>
#include <cstdio>
#include <mutex>
#include <thread>
#include <vector>

namespace shop
{
template <typename T> class Queue
{
      public:
	__attribute__((noinline)) void take(T wanted)
	{
		std::unique_lock<std::mutex> held(lock);

		ready.wait(held, [&] { return value == wanted; });
	}

      private:
	std::mutex lock;
	std::condition_variable ready;
	T value{};
};
} // namespace shop

int main()
{
	shop::Queue<int> queue;
	std::vector<std::thread> threads;

	for (int i = 1; i <= 3; i++)
		threads.emplace_back([&queue, i] { queue.take(i); });
	std::puts("ready");
	std::fflush(stdout);
	threads[0].join();
}
