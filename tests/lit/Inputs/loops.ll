; Two functions that call each other, and one with a loop that survives optimization.
target triple = "x86_64-unknown-linux-gnu"

declare i1 @more()

define void @looping() {
entry:
  br label %loop
loop:
  %again = call i1 @more()
  br i1 %again, label %loop, label %done
done:
  ret void
}

define void @ping() noinline {
  call void @pong()
  %ignored = call i1 @more()
  ret void
}

define void @pong() noinline {
  %again = call i1 @more()
  br i1 %again, label %recurse, label %done
recurse:
  call void @ping()
  br label %done
done:
  ret void
}
