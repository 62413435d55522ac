<%@ page contentType="text/html;charset=UTF-8" pageEncoding="UTF-8" session="false" %>
<%
  // Lets the test see when the application's class loader is collected.
  System.getProperties().put("sporf.test.loader", new java.lang.ref.WeakReference<ClassLoader>(application.getClassLoader()));
  if (request.getParameter("forward") != null && request.getAttribute("jakarta.servlet.forward.request_uri") == null) {
%><jsp:forward page="/index.jsp"/><% } %>
<h1>Grüße, ${6 * 7}</h1>
<jsp:include page="/WEB-INF/footer.html"/>
