package client

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"net"
	"net/http"
	"net/url"

	"golang.org/x/net/proxy"
)

// dialThrough opens connections through a proxy of any kind that net/http takes. The NATS library knows none.
func (c *Client) dialThrough(via *url.URL) DialFunc {
	return func(ctx context.Context, network, address string) (conn net.Conn, err error) {
		switch via.Scheme {
		case "http":
			conn, err = new(net.Dialer).DialContext(ctx, network, net.JoinHostPort(via.Hostname(), cmp.Or(via.Port(), "80")))
		case "https":
			conn, err = (&tls.Dialer{Config: c.tlsConfig()}).DialContext(ctx, network, net.JoinHostPort(via.Hostname(), cmp.Or(via.Port(), "443")))
		default:
			socks, err := proxy.FromURL(via, proxy.Direct)
			if err != nil {
				return nil, err
			}
			return socks.(proxy.ContextDialer).DialContext(ctx, network, address)
		}
		if err == nil {
			err = tunnel(ctx, conn, via.User, address)
		}
		if err != nil {
			return nil, fmt.Errorf("through the proxy %s: %w", via.Host, err)
		}
		return conn, nil
	}
}

// tunnel asks an HTTP proxy to join conn to address, and closes conn if it does not.
func tunnel(ctx context.Context, conn net.Conn, user *url.Userinfo, address string) (err error) {
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	defer func() {
		if err != nil {
			_ = conn.Close()
		}
	}()
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: http.Header{}}
	if user != nil {
		password, _ := user.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	if err := request.Write(conn); err != nil {
		return err
	}
	// The reader takes nothing of the tunnel's, since the server waits for us to speak.
	response, err := http.ReadResponse(bufio.NewReader(conn), request) //nolint:bodyclose // Its body is the tunnel.
	if err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("it answered %s", response.Status)
	}
	return nil
}
