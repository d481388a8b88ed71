// SPDX-License-Identifier: GPL-2.0
// A JVM with threads whose stacks are known. It prints "ready" once they are.

import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

public class Fixture {
	static final ReentrantLock lock = new ReentrantLock();

	static void inner() {
		for (;;)
			LockSupport.park();
	}

	static void outer() {
		lock.lock();
		inner();
	}

	// Without lambdas, which take an emulated JVM seconds to link.
	static class Holder extends Thread {
		@Override
		public void run() {
			outer();
		}
	}

	static class Idler extends Thread {
		@Override
		public void run() {
			inner();
		}
	}

	static void start(Thread thread, String name) throws InterruptedException {
		thread.setName(name);
		thread.start();
		while (thread.getState() != Thread.State.WAITING)
			Thread.sleep(10);
	}

	public static void main(String[] args) throws InterruptedException {
		start(new Holder(), "holder");
		start(new Idler(), "odd\033[2J\rname");
		System.out.println("ready");
		inner();
	}
}
