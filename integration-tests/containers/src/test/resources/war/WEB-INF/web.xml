<?xml version="1.0" encoding="UTF-8"?>
<web-app xmlns="https://jakarta.ee/xml/ns/jakartaee" version="6.0" metadata-complete="true">
  <absolute-ordering/>

  <filter>
    <filter-name>sporf</filter-name>
    <filter-class>dev.sporf.servlet.SporfFilter</filter-class>
    <async-supported>true</async-supported>
    <init-param>
      <param-name>tpm</param-name>
      <param-value>software</param-value>
    </init-param>
    <init-param>
      <param-name>state-dir</param-name>
      <param-value>@STATE@</param-value>
    </init-param>
  </filter>
  <filter-mapping>
    <filter-name>sporf</filter-name>
    <url-pattern>/*</url-pattern>
    <dispatcher>REQUEST</dispatcher>
    <dispatcher>FORWARD</dispatcher>
    <dispatcher>INCLUDE</dispatcher>
    <dispatcher>ASYNC</dispatcher>
    <dispatcher>ERROR</dispatcher>
  </filter-mapping>

  <error-page>
    <error-code>404</error-code>
    <location>/index.jsp</location>
  </error-page>
</web-app>
