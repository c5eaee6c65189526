// An echo on go-raknet, for raknet_go.py.
// usage: raknet_echo client|server LOOPBACK_PORT
package main

import (
	"log"
	"log/slog"
	"os"
	"time"

	"github.com/sandertv/go-raknet"
)

func echo(connection *raknet.Conn) {
	for {
		message, err := connection.ReadPacket()
		if err != nil {
			return
		}
		if _, err := connection.Write(message); err != nil {
			return
		}
	}
}

func main() {
	time.AfterFunc(90*time.Second, func() { os.Exit(1) })
	address := "127.0.0.1:" + os.Args[2]
	if os.Args[1] == "client" {
		connection, err := raknet.Dialer{ErrorLog: slog.Default()}.Dial(address)
		if err != nil {
			log.Fatal(err)
		}
		echo(connection)
		return
	}
	listener, err := raknet.ListenConfig{ErrorLog: slog.Default()}.Listen(address)
	for err == nil {
		accepted, failure := listener.Accept()
		if err = failure; err == nil {
			go echo(accepted.(*raknet.Conn))
		}
	}
	log.Fatal(err)
}
